"""The charge nurse's direct changes to the roster.

Each takes `seen`, the `state` of the shift on the page that she acted from, so that she never
overwrites a claim that landed while she was reading.
"""

from collections.abc import Sequence
from datetime import date, datetime, time

from claims.roster.models import Shift, shift_hours
from claims.roster.parts import carve, require_part
from claims.rules.verdict import Verdict
from claims.staff.changes import Actor, Change, changing
from claims.staff.clockface import Span
from claims.staff.models import Access, Person
from claims.staff.names import name_key
from claims.staff.people import Details, enrol
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import as_seen, override_note, require_unchanged
from claims.swaps.judging import Judge, member_of
from claims.swaps.lifecycle import Terms, repost
from claims.swaps.moves import release
from claims.swaps.texts import announce, assignments, describe
from claims.swaps.timers.reminders import remind_later
from claims.swaps.winning import cross, keep_the_rest


def assign_shift(
    *,
    by: Actor,
    shift: Shift,
    to: Person | str,
    part: Span | None = None,
    seen: str = "",
    reason: str = "",
) -> None:
    """Fills a vacancy, or moves a shift. A name stands for a float nurse who is not on file."""
    with changing(shift.unit_id, by=by, needs=Access.CHARGE) as change:
        shift = as_seen(change, shift, seen)
        if isinstance(to, str):
            to = _float_nurse(change, to, shift)
        if shift.holder == to:
            raise AlreadyDone(f"It is already {to.name}'s.")
        hours, giver, member = part or Span.of(shift), shift.holder, member_of(change.unit, to.pk)
        require_part(shift, shift, hours)
        change.lock_people(to.pk, shift.holder_id)
        posting = shift.postings.live().first()
        news = release(change, shift, covered=True)  # first, so her own claim on it is no clash
        parties = [to.pk, shift.holder_id]
        judge = Judge([member], [hours], claimed_at=_if_her_own(change, parties))
        verdict = judge.taking(member, shift, hours)
        override = override_note(change, verdict, reason, parties=parties)

        kept = carve(shift, hours)
        Shift.objects.filter(pk=shift.pk).update(holder=to)
        remind_later(change, shift, to.pk)
        source = f", from {giver.name}" if giver else ""
        event = change.record(
            "assigned",
            f"{by.name} put {to.name} on {describe(change.unit, shift)}{source}.",
            person=to,
            shift_id=shift.pk,
            private=override,
            overtime=verdict.added_overtime,
        )
        keep_the_rest(change, kept, posting)
        off, on = (
            assignments.taken_off(change, shift, giver, kept),
            assignments.put_on(change, shift, to),
        )
        announce(change, event, *news, off, on)


def record_trade(
    *, by: Actor, shift: Shift, other: Shift, seen: Sequence[str] = ("", ""), reason: str = ""
) -> None:
    """A trade that two nurses agreed in the corridor."""
    with changing(shift.unit_id, by=by, needs=Access.CHARGE) as change:
        unit = change.unit
        shift, other = as_seen(change, shift, seen[0]), as_seen(change, other, seen[1])
        if not shift.holder or not other.holder or shift.holder == other.holder:
            raise Refusal(Code.BAD_INPUT, "A trade needs two shifts held by two different people.")
        one, two = shift.holder, other.holder
        change.lock_people(one.pk, two.pk)
        news = [*release(change, shift, covered=True), *release(change, other, covered=True)]
        parties: list[int | None] = [one.pk, two.pk]
        first, second = member_of(unit, one.pk), member_of(unit, two.pk)
        judge = Judge([first, second], [shift, other], claimed_at=_if_her_own(change, parties))
        verdict = judge.trading(first, shift, second, other)
        override = override_note(change, verdict, reason, parties)

        cross(change, shift, other)
        summary = (
            f"{by.name} recorded a trade of {one.name}'s {describe(unit, shift)} "
            f"for {two.name}'s {describe(unit, other)}."
        )
        change.record("traded_back", summary, person=two, shift_id=other.pk)
        event = change.record(
            "traded",
            summary,
            person=one,
            shift_id=shift.pk,
            private=override,
            overtime=verdict.added_overtime,
        )
        for moved, giver, taker in [(shift, one, two), (other, two, one)]:
            news += [
                assignments.taken_off(change, moved, giver, []),
                assignments.put_on(change, moved, taker),
            ]
        announce(change, event, *news)


def retime_shift(
    *, by: Actor, shift: Shift, day: date, start: time, end: time, seen: str = "", reason: str = ""
) -> None:
    with changing(shift.unit_id, by=by, needs=Access.CHARGE) as change:
        shift = as_seen(change, shift, seen)
        was, hours = Span.of(shift), Span(*shift_hours(change.unit.clock, day, start, end))
        if hours == was:
            raise AlreadyDone("Those are its times already.")
        posting = shift.postings.live().first()
        news = release(change, shift)
        shift.set_hours(*hours)
        if shift.ends_at <= change.now:
            raise Refusal(Code.TOO_LATE, "Those hours are over.")
        verdict = Verdict(())
        if shift.holder_id:
            change.lock_people(shift.holder_id)
            member = member_of(change.unit, shift.holder_id)
            judge = Judge([member], [was, hours], claimed_at=None)
            # She holds it already, so whether it suits her role is not what is being decided.
            verdict = judge.taking(member, shift, gives_up=shift).without("role")
        override = override_note(change, verdict, reason, parties=[shift.holder_id])

        shift.save()
        reposted = None
        if posting and Span.of(posting) == was and not posting.only_carries_trades:
            reposted = repost(change, shift, shift, Terms.of(posting))
        if shift.holder_id:
            remind_later(change, shift, shift.holder_id)
        unit = change.unit
        event = change.record(
            "retimed",
            f"{by.name} moved {_whose(shift)} {describe(unit, was)} to {describe(unit, shift)}.",
            person=shift.holder,
            shift_id=shift.pk,
            private=override,
            overtime=verdict.added_overtime,
        )
        retimed = assignments.retimed(
            change, shift, was, posting_closed=bool(posting and not reposted)
        )
        announce(change, event, *news, retimed)


def set_shift_needs(*, by: Actor, shift: Shift, needs: Sequence[str]) -> None:
    """The qualifications that whoever takes it next must hold."""
    with changing(shift.unit_id, by=by, needs=Access.CHARGE) as change:
        shift = as_seen(change, shift, "")
        Shift.objects.filter(pk=shift.pk).update(needs=list(needs))
        what = ", ".join(needs) or "no qualification"
        summary = f"{by.name} set {describe(change.unit, shift)} to need {what}."
        change.record("shift_needs", summary, shift_id=shift.pk)


def cancel_shift(*, by: Actor, shift: Shift, seen: str = "") -> None:
    with changing(shift.unit_id, by=by, needs=Access.CHARGE) as change:
        if Shift.objects.get(pk=shift.pk).cancelled_at:
            raise AlreadyDone("This shift has been cancelled.")
        shift = as_seen(change, shift, seen)
        news = release(change, shift)
        Shift.objects.filter(pk=shift.pk).update(cancelled_at=change.now)
        summary = f"{by.name} cancelled {_whose(shift)} {describe(change.unit, shift)}."
        event = change.record("cancelled", summary, person=shift.holder, shift_id=shift.pk)
        announce(change, event, *news, assignments.cancelled(change, shift))


def mark_entered(*, by: Actor, shift: Shift, seen: str) -> None:
    """She has typed the shift, as it now stands, into the hospital's official schedule."""
    with changing(shift.unit_id, by=by, needs=Access.CHARGE) as change:
        shift = Shift.objects.get(pk=shift.pk)
        require_unchanged(shift, seen or "never seen")
        shift.mark_official()
        shift.save(update_fields=["official_holder", "official_starts_at", "official_ends_at"])
        summary = f"{by.name} entered {describe(change.unit, shift)} in the official schedule."
        change.record("entered", summary, shift_id=shift.pk)


def _float_nurse(change: Change, name: str, shift: Shift) -> Person:
    """The same name is the same person, or her overlaps and hours would go unchecked."""
    members = change.unit.memberships.current().select_related("person")
    namesakes = [one.person for one in members if name_key(one.person.name) == name_key(name)]
    if len(namesakes) > 1 or any(person.phone for person in namesakes):
        raise Refusal(
            Code.IN_USE,
            f"{namesakes[0].name} is on the staff list. Choose that name there, "
            "or add a word to this one if it is someone else.",
        )
    if namesakes:
        return namesakes[0]
    return enrol(change, Details(name=name, phone=None, role=shift.role.name)).person


def _if_her_own(change: Change, parties: list[int | None]) -> datetime | None:
    """A swap that she is part of is judged as a claim, so she cannot spare herself a review."""
    return change.now if any(map(change.is_by, parties)) else None


def _whose(shift: Shift) -> str:
    return f"{shift.holder.name}'s" if shift.holder else "the vacancy"
