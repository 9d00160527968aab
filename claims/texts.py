"""Who is told what about a shift. The unit's name comes first, then the fact, then what to do."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.urls import reverse

from claims.models import Claim, Posting
from notifications.models import Importance, Message
from notifications.outbox import queue_texts
from shiftswap.roster.models import Shift
from shiftswap.staff.changes import Change
from shiftswap.staff.models import Event, Person, Unit
from shiftswap.staff.texting import CONFIRMATION, compose, short


@dataclass(frozen=True)
class News:
    """Something to tell one person about one shift."""

    to: Person | None
    shift: Shift
    kind: str
    says: str
    importance: Importance = Importance.ESSENTIAL
    useful_until: datetime | None = None  # the shift's end, unless given


def announce(change: Change, event: Event, *news: News) -> None:
    tell(change, *news, occasion=f"event:{event.pk}", cause=event.summary)


def tell(change: Change, *news: News, occasion: str, cause: str) -> list[Message]:
    texts = [
        compose(
            unit=change.unit,
            phone=item.to.phone,
            occasion=occasion,
            kind=item.kind,
            says=item.says,
            importance=item.importance,
            expires_at=item.useful_until or item.shift.ends_at,
            topic=item.shift.topic,
        )
        for item in news
        if item.to and item.to.phone and item.to.is_active and change.now < item.shift.ends_at
    ]
    return queue_texts(texts, cause=cause, now=change.now)


def when(unit: Unit, period: Shift | Posting) -> str:
    return unit.clock.dated_span(period.starts_at, period.ends_at, dash="-")


def describe(unit: Unit, period: Shift | Posting) -> str:
    """For pages and the history, which are not held to SMS's alphabet."""
    return unit.clock.dated_span(period.starts_at, period.ends_at)


def link_to(posting: Posting) -> str:
    return settings.PUBLIC_URL + reverse("posting", args=[posting.number])


def claimed(unit: Unit, claim: Claim) -> list[News]:
    posting, taker, shift = claim.posting, claim.taker, claim.posting.shift
    hours, role = when(unit, shift), short(shift.role.name)
    deadline = unit.clock.time(claim.undo_until) if claim.undo_until > claim.made_at else ""

    confirmation = f"Confirmed. You work {hours} ({role})"
    confirmation += f" for {short(posting.giver.name)}." if posting.giver else "."
    covered = f"{short(taker.name)} took {_whose(posting)} {hours} shift."
    if deadline:
        confirmation += f" Mistake? Reply UNDO {posting.number} by {deadline}."
        covered += f" That can be undone until {deadline}; we will text you if it is."
    return [
        News(taker, shift, CONFIRMATION, confirmation),
        News(_poster(claim), shift, "covered", covered),
    ]


def undone(unit: Unit, claim: Claim) -> list[News]:
    posting, taker, shift = claim.posting, claim.taker, claim.posting.shift
    hours = when(unit, shift)
    outcome = (
        "It is your shift again until someone takes it." if posting.giver else "It is open again."
    )
    return [
        News(taker, shift, "undone", f"undone. You are not working {hours}."),
        News(
            _poster(claim), shift, "uncovered", f"{short(taker.name)} gave back {hours}. {outcome}"
        ),
    ]


def expired(unit: Unit, posting: Posting) -> News:
    says = (
        f"nobody took {when(unit, posting)}. It is still your shift. The charge nurse can see it."
    )
    return News(posting.giver, posting.shift, "expired", says)


def posted_for_her(change: Change, posting: Posting) -> News:
    says = (
        f"{short(change.by.name)} posted your {when(change.unit, posting)} shift for you. "
        "It is still yours until someone takes it."
    )
    return _routine(posting.giver, posting, "posted for you", says)


def withdrawn_for_her(change: Change, posting: Posting) -> News:
    says = (
        f"{short(change.by.name)} withdrew the posting of {when(change.unit, posting)}. "
        "It is still your shift."
    )
    return News(posting.giver, posting.shift, "withdrawn", says)


def cancelled(change: Change, shift: Shift) -> News:
    says = (
        f"{short(change.by.name)} cancelled your {when(change.unit, shift)} shift. Do not come in."
    )
    return News(shift.holder, shift, "cancelled", says)


def offer(unit: Unit, posting: Posting, to: Person, *, urgent: bool) -> News:
    says = (
        f"{'urgent ' if urgent else ''}open {short(posting.shift.role.name)} shift "
        f"{when(unit, posting)}. Reply TAKE {posting.number} or see {link_to(posting)}"
    )
    return _routine(to, posting, "offer", says)


def warning(unit: Unit, posting: Posting, to: Person) -> News:
    hours, role = when(unit, posting), short(posting.shift.role.name)
    if to == posting.giver:
        says = f"nobody has taken your {hours} shift yet. It is still yours."
    elif posting.giver:
        says = f"nobody has taken {short(posting.giver.name)}'s {hours} ({role}) yet."
    else:
        says = f"the open {role} shift {hours} is still unfilled."
    return _routine(to, posting, "warning", f"{says} See {link_to(posting)}")


def reminder(unit: Unit, claim: Claim) -> News:
    shift = claim.posting.shift
    says = f"reminder, you picked up {when(unit, shift)} ({short(shift.role.name)})."
    return News(claim.taker, shift, "reminder", says, Importance.ROUTINE, shift.starts_at)


def _routine(to: Person | None, posting: Posting, kind: str, says: str) -> News:
    return News(to, posting.shift, kind, says, Importance.ROUTINE, posting.closes_at)


def _poster(claim: Claim) -> Person | None:
    """The nurse whose shift it was or, for a vacancy, the charge nurse who posted it."""
    poster = claim.posting.giver or claim.posting.posted_by
    return None if poster == claim.taker else poster


def _whose(posting: Posting) -> str:
    return "your" if posting.giver else f"the open {short(posting.shift.role.name)}"
