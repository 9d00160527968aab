"""Who is told what about a shift. The unit's name comes first, then the fact, then what to do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.conf import settings
from django.urls import reverse
from psycopg.types.range import Range

from claims.roster.models import Shift, shift_topic
from claims.staff.changes import Change
from claims.staff.clockface import Hours, Span
from claims.staff.events import Kind
from claims.staff.models import Event, Person, Unit
from claims.staff.money import show_incentive
from claims.staff.reach import By, devices_of, to_each_address
from claims.staff.texting import compose, short
from claims.staff.untold import note_the_untold
from claims.swaps.models import Claim, Posting
from claims.swaps.schedules import next_awake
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
    also: Sequence[Hours] = ()  # other hours that it speaks of
    hours: Hours | None = None  # the shift's, unless given
    about: str = ""  # its topic, if it is of a posting, a trade, a bid or a float
    by_text: str = ""  # what to reply or where to look, which a push does not need
    aside: tuple[str, datetime] | None = None  # a text's last words, true only until then
    urgent: bool = False
    by: By = By.BOTH
    when_awake: bool = False

    def matters_at(self, now: datetime) -> bool:
        return now < max(self.shift.ends_at, self.useful_until or now)

    @property
    def is_of_a_part(self) -> bool:
        """News of a part has its own topic, so news of the other hours cannot replace it."""
        spans = [Span.of(one) for one in [self.hours or self.shift, *self.also]]
        is_whole = not self.shift.piece_of and Span.of(self.shift) in spans
        return not is_whole and self.importance == Importance.ESSENTIAL

    @property
    def path(self) -> str:
        """What a tap on its push opens. A posting's address follows its hours."""
        kind, _, number = self.about.partition(":")
        if kind in {"posting", "trade"}:
            return reverse(kind, args=[number])
        return reverse("shift", args=[self.shift.pk])

    @property
    def topic(self) -> str:
        if self.about:
            return self.about
        if not self.is_of_a_part:
            return self.shift.topic
        start, end = Span.of(self.hours or self.shift)
        return f"{shift_topic(self.shift.whole_id)}/{start.timestamp():.0f}-{end.timestamp():.0f}"


def announce(change: Change, event: Event, *news: News) -> None:
    is_hers = event.kind in OWN_SWAPS and event.actor_id in {event.giver_id, event.taker_id}
    set_off_by = event.actor_id if is_hers else None
    note_the_untold(change, (item.to for item in news if item.matters_at(change.now)))
    texts = _texts(change, news, f"event:{event.pk}", set_off_by)
    queue_new_texts(list(texts), cause=event.summary, now=change.now)


def tell(
    change: Change, *news: News, occasion: str, cause: str, set_off_by: int | None = None
) -> dict[Person, int]:
    """As `announce`, but safe to repeat, for timers. Returns each reader's new text's id."""
    texts = _texts(change, news, occasion, set_off_by)
    reader = {text.key: person for text, person in texts.items()}
    queued = queue_texts(texts, cause=cause, now=change.now)
    return {reader[message.key]: message.pk for message in reversed(queued)}


def _texts(
    change: Change, news: Iterable[News], occasion: str, set_off_by: int | None
) -> dict[Text, Person]:
    """Of several things to tell one person about the same hours, the last stands."""
    latest = {
        (item.to, item.topic): item
        for item in news
        if item.to and item.to.is_active and item.matters_at(change.now)
    }
    devices = devices_of(person for person, _ in latest)
    return {
        text: person
        for (person, _), item in latest.items()
        for text in to_each_address(
            _for_her_phone(change, item, person, occasion, set_off_by),
            person,
            devices.get(person.pk, []),
            unit=change.unit,
            now=change.now,
            pushed_as=item.says,
            path=item.path,
            by=item.by,
        )
    }


def _for_her_phone(
    change: Change, news: News, to: Person, occasion: str, set_off_by: int | None
) -> Text:
    aside, aside_until = news.aside or ("", None)
    own = news.hours or news.shift
    text = compose(
        unit=change.unit,
        phone=to.phone or "",
        occasion=f"{occasion}/{news.shift.topic if news.about else news.topic}",
        kind=news.kind,
        says=f"{news.says}{news.by_text}{aside}",
        importance=news.importance,
        expires_at=news.useful_until or news.shift.ends_at,
        topic=news.topic,
        wide=bool(news.also) or news.is_of_a_part,
        set_off_by=change.unit.account_of(set_off_by),
    )
    return replace(
        text,
        urgent=news.urgent,
        hours=range_over([own, *news.also]),
        settles=range_over([own]),
        # Another shift's text may have let her off these hours, or the whole's given them to her.
        overrules=news.shift.holder_id == to.pk or news.is_of_a_part,
        aside_length=len(aside),
        aside_until=aside_until,
        waits_until=next_awake(to, change.unit, change.now) if news.when_awake else None,
    )


def range_over(spans: Sequence[Hours]) -> Range[datetime]:
    return Range(min(one.starts_at for one in spans), max(one.ends_at for one in spans))


def routine(to: Person | None, posting: Posting, kind: str, says: str, by_text: str = "") -> News:
    """News that is true only while the posting stays as it is."""
    until, topic = posting.closes_at, posting.topic
    return News(
        to, posting.shift, kind, says, Importance.ROUTINE, until, about=topic, by_text=by_text
    )


def when(unit: Unit, hours: Hours) -> str:
    return unit.clock.dated_span(hours.starts_at, hours.ends_at, dash="-")


def describe(unit: Unit, hours: Hours) -> str:
    """As `when`, but for pages and the history, which are not held to SMS's alphabet."""
    return unit.clock.dated_span(hours.starts_at, hours.ends_at)


def incentive_of(unit: Unit, terms: Posting | Claim) -> str:
    """The incentive as a sentence with a space before it, or nothing if there is none."""
    says = show_incentive(short(terms.incentive_label), terms.incentive_amount, unit.phone_region)
    return says and f" {says}."


def link_to(posting: Posting) -> str:
    return settings.PUBLIC_URL + reverse("posting", args=[posting.number])


def still_works(unit: Unit, kept: Sequence[Hours]) -> str:
    return f" You still work {' and '.join(when(unit, part) for part in kept)}." if kept else ""
