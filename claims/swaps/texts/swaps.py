"""These texts are about shifts that moved from one nurse to another."""

from collections.abc import Sequence
from dataclasses import replace

from claims.roster.models import Shift
from claims.staff.changes import Change
from claims.staff.models import Person, Unit
from claims.staff.texting import CONFIRMATION, By, short
from claims.swaps.models import Claim, Posting
from claims.swaps.texts import News, incentive_of, still_works, when, when_and_job, you_work
from notifications.terms import Importance

REMINDER = "reminder"


def claimed(change: Change, claim: Claim, kept: Sequence[Shift]) -> list[News]:
    """Return the news of a claim. `kept` is what the giver still has, if only part was taken."""
    unit, posting, shift = change.unit, claim.posting, claim.posting.shift
    confirmation = _confirmation(unit, shift, posting.giver) + incentive_of(unit, claim)
    whose = "your" if posting.giver else f"the open {short(shift.role.name)}"
    covered = f"{short(claim.taker.name)} took {whose} {when(unit, shift)} shift."
    if posting.giver:
        covered += still_works(unit, [piece for piece in kept if piece.ends_at > change.now])
    to_taker = News(claim.taker, shift, CONFIRMATION, confirmation)
    to_poster = News(poster(posting, other_than=claim.taker), shift, "covered", covered, also=kept)
    if not claim.undo_until or claim.undo_until <= change.now:
        return [to_taker, to_poster]
    until, deadline = claim.undo_until, unit.clock.soon(claim.undo_until, change.now)
    how_to_undo = f" Mistake? Reply UNDO {posting.number} by {deadline}."
    may_be_undone = f" They can undo it until {deadline}. We will text you if they do."
    return [
        replace(to_taker, aside=(how_to_undo, until)),
        replace(to_poster, aside=(may_be_undone, until)),
    ]


def traded(unit: Unit, shift: Shift, other: Shift, *, giver: Person, taker: Person) -> list[News]:
    """Return the news of a trade, with each new shift last, since the two shifts may overlap."""
    given, gained = [], []
    for half, old_holder, new_holder in [(shift, giver, taker), (other, taker, giver)]:
        covered = f"Trade complete. {short(new_holder.name)} works your {when(unit, half)} shift."
        given.append(News(old_holder, half, "covered", covered))
        gained.append(News(new_holder, half, CONFIRMATION, _confirmation(unit, half, old_holder)))
    return given + gained


def undone(unit: Unit, claim: Claim, kept: Sequence[Shift]) -> list[News]:
    """Return the news of an undo. `kept` is what the taker has of the shift by other claims."""
    shift, hours, name = claim.posting.shift, when(unit, claim), short(claim.taker.name)
    outcome = "It is your shift again until someone takes it."
    if not claim.posting.giver:
        outcome = "The shift is open again."
    return [
        News(
            claim.taker,
            shift,
            "undone",
            f"Claim undone. You are not working {hours}.{still_works(unit, kept)}",
            also=kept,
        ),
        News(
            poster(claim.posting, other_than=claim.taker),
            shift,
            "uncovered",
            f"{name} gave back {hours}. {outcome}",
        ),
    ]


def reminder(unit: Unit, person: Person, shift: Shift) -> News:
    says = f"Reminder: you picked up {when_and_job(unit, shift, shift)}."
    return News(person, shift, REMINDER, says, Importance.ROUTINE, shift.starts_at, by=By.EITHER)


def poster(posting: Posting, *, other_than: Person | None = None) -> Person | None:
    """Return the giver or, for a vacancy, whoever posted it if they are still on the unit."""
    person = (
        posting.giver
        or Person.objects.filter(
            pk=posting.posted_by_id or 0,
            memberships__unit=posting.unit_id,
            memberships__left_at=None,
        ).first()
    )
    return None if person == other_than else person


def _confirmation(unit: Unit, shift: Shift, giver: Person | None) -> str:
    for_whom = f" for {short(giver.name)}" if giver else ""
    return f"Confirmed. {you_work(unit, shift)}{for_whom}."
