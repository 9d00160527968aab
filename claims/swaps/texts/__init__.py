"""Who is told what about a shift. The unit's name comes first, then the fact, then what to do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.urls import reverse

from claims.roster.models import Shift, shift_topic
from claims.staff.changes import Change
from claims.staff.clockface import Hours, Span
from claims.staff.events import Kind
from claims.staff.models import Event, Person, Unit
from claims.staff.texting import compose
from claims.staff.untold import note_the_untold
from claims.swaps.models import Posting
from notifications.outbox import Text, queue_new_texts, queue_texts
from notifications.terms import Importance

# The texts about these count against the daily allowance of whoever acted.
OWN_SWAPS = {Kind.CLAIMED, Kind.TRADED, Kind.PENDING, Kind.UNDONE, Kind.RETRACTED}


@dataclass(frozen=True)
class News:
    """Something to tell one person about one shift."""

    to: Person | None
    shift: Shift
    kind: str
    says: str
    importance: Importance = Importance.ESSENTIAL
    useful_until: datetime | None = None  # the shift's end, unless given
    wide: bool = False  # it speaks of other hours too
    hours: Hours | None = None  # the shift's, unless given
    about: str = ""  # a posting's or a trade's topic, if it is only true of that

    def matters_at(self, now: datetime) -> bool:
        return now < max(self.shift.ends_at, self.useful_until or now)

    @property
    def is_of_a_part(self) -> bool:
        """News of other hours of the same shift must then neither replace it nor pass it."""
        is_whole = not self.shift.piece_of and Span.of(self.hours or self.shift) == Span.of(
            self.shift
        )
        return not is_whole and self.importance == Importance.ESSENTIAL

    @property
    def topic(self) -> str:
        if not self.is_of_a_part:
            return self.about or self.shift.topic
        start, end = Span.of(self.hours or self.shift)
        return f"{shift_topic(self.shift.whole_id)}/{start.timestamp():.0f}-{end.timestamp():.0f}"


def announce(change: Change, event: Event, *news: News) -> None:
    is_hers = event.kind in OWN_SWAPS and event.actor_id in {event.giver_id, event.taker_id}
    set_off_by = event.actor_id if is_hers else None
    note_the_untold(change, (item.to for item in news if item.matters_at(change.now)))
    texts = _texts(change, news, f"event:{event.pk}", set_off_by)
    queue_new_texts(texts, cause=event.summary, now=change.now)


def tell(
    change: Change, *news: News, occasion: str, cause: str, set_off_by: int | None = None
) -> dict[str, int]:
    """For a timer, which may have told them already. Returns the new texts' ids, by phone."""
    queued = queue_texts(_texts(change, news, occasion, set_off_by), cause=cause, now=change.now)
    return {message.recipient: message.pk for message in queued}


def _texts(
    change: Change, news: Iterable[News], occasion: str, set_off_by: int | None
) -> list[Text]:
    """Of several things to tell one person about the same hours, the last stands."""
    latest = {(item.to, item.topic): item for item in news}
    return [
        compose(
            unit=change.unit,
            phone=item.to.phone,
            occasion=f"{occasion}/{item.shift.topic if item.about else item.topic}",
            kind=item.kind,
            says=item.says,
            importance=item.importance,
            expires_at=item.useful_until or item.shift.ends_at,
            topic=item.topic,
            wide=item.wide or item.is_of_a_part,
            set_off_by=change.unit.account_of(set_off_by),
        )
        for item in latest.values()
        if item.to and item.to.phone and item.to.is_active and item.matters_at(change.now)
    ]


def routine(to: Person | None, posting: Posting, kind: str, says: str) -> News:
    """News that is true only while the posting stays as it is."""
    return News(
        to, posting.shift, kind, says, Importance.ROUTINE, posting.closes_at, about=posting.topic
    )


def when(unit: Unit, hours: Hours) -> str:
    return unit.clock.dated_span(hours.starts_at, hours.ends_at, dash="-")


def describe(unit: Unit, hours: Hours) -> str:
    """For pages and the history, which are not held to SMS's alphabet."""
    return unit.clock.dated_span(hours.starts_at, hours.ends_at)


def link_to(posting: Posting) -> str:
    return settings.PUBLIC_URL + reverse("posting", args=[posting.number])


def still_works(unit: Unit, kept: Sequence[Hours]) -> str:
    return f" You still work {' and '.join(when(unit, part) for part in kept)}." if kept else ""
