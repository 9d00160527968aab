"""This module records who was asked to fill a vacancy, in what order, and who was passed over."""

from collections.abc import Collection, Iterable, Sequence

from claims.rules.filling import Filling
from claims.rules.wishes import Wish
from claims.staff.changes import Change
from claims.swaps.filling.colleague import Colleague, in_order
from claims.swaps.models import Posting, RecordLine

What = RecordLine.What


def note(
    change: Change, posting: Posting, what: What, *person_ids: int, how: str = "", says: str = ""
) -> None:
    RecordLine.objects.bulk_create(
        _line(change, posting, what, person_id=pk, how=how, says=says) for pk in person_ids
    )


def note_order(change: Change, posting: Posting, everyone: Sequence[Colleague]) -> None:
    """Record the order of asking, unless it is unchanged for everyone who has yet to be asked."""
    eligible = in_order(everyone)
    last = posting.group_record().filter(what=What.ORDER).order_by("pk").last()
    if last and last.standings:
        previous = [pk for pk, _, place, _ in last.standings if place]
        unasked = [colleague.person.pk for colleague in eligible if not colleague.offer]
        same_people = set(previous) == {colleague.person.pk for colleague in eligible}
        if same_people and [pk for pk in previous if pk in unasked] == unasked:
            return
    standings: list[tuple[int, str, int | None, str]] = [
        (colleague.person.pk, colleague.person.name, place, _explain_place(colleague))
        for place, colleague in enumerate(eligible, 1)
    ]
    standings += [
        (colleague.person.pk, colleague.person.name, None, colleague.verdict.reasons)
        for colleague in everyone
        if not colleague.verdict.allowed
    ]
    says = f"Ordered by {Filling.of(change.unit.filling).order}."
    _line(change, posting, What.ORDER, says=says, standings=standings).save()


def note_wave(
    change: Change, posting: Posting, everyone: Sequence[Colleague], chosen: Collection[Colleague]
) -> None:
    """Record whom a wave skipped. The people whom it asked already have `Offer` rows."""
    if chosen or not posting.group_record().exists():
        note_order(change, posting, everyone)
    last = max((colleague.place for colleague in chosen), default=None)
    skipped = [
        colleague
        for colleague in in_order(everyone)
        if last and colleague.place < last and not colleague.offer
    ]
    reasons = (
        (colleague, colleague.why_not)
        for colleague in skipped
        if colleague.why_not and not colleague.has_answered
    )
    note_passed_over(change, posting, reasons)


def note_passed_over(
    change: Change, posting: Posting, reasons: Iterable[tuple[Colleague, str]]
) -> None:
    """Record each person who was passed over once, and again only if the reason changes."""
    earlier = posting.group_record().filter(what=What.PASSED_OVER).order_by("pk")
    known = dict(earlier.values_list("person", "says"))
    RecordLine.objects.bulk_create(
        _line(change, posting, What.PASSED_OVER, person_id=colleague.person.pk, says=why)
        for colleague, why in reasons
        if known.get(colleague.person.pk) != why
    )


def _explain_place(colleague: Colleague) -> str:
    wants = "Marked available." if colleague.shown_wish == Wish.EXTRA else ""
    review = "Needs approval." if colleague.verdict.needs_review else ""
    return " ".join(filter(None, [wants, colleague.basis, f"{colleague.verdict.effect}.", review]))


def _line(change: Change, posting: Posting, what: What, **fields: object) -> RecordLine:
    by = change.actor.name if change.actor and change.actor.pk != fields.get("person_id") else ""
    return RecordLine(posting=posting, at=change.now, what=what, by=by, **fields)
