"""Writing down who was asked for a vacancy, in what order, and who was passed over."""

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


def note_the_order(change: Change, posting: Posting, everyone: Sequence[Colleague]) -> None:
    """Writes the order down, unless it is as last written for all who have yet to be asked."""
    eligible = in_order(everyone)
    last = posting.group_record().filter(what=What.ORDER).order_by("pk").last()
    if last and last.standings:
        was = [pk for pk, _, place, _ in last.standings if place]
        left = [one.person.pk for one in eligible if not one.offer]
        same_people = set(was) == {one.person.pk for one in eligible}
        if same_people and [pk for pk in was if pk in left] == left:
            return
    standings: list[tuple[int, str, int | None, str]] = [
        (one.person.pk, one.person.name, place, _why_there(one))
        for place, one in enumerate(eligible, 1)
    ]
    standings += [
        (one.person.pk, one.person.name, None, one.verdict.reasons)
        for one in everyone
        if not one.verdict.allowed
    ]
    says = f"By {Filling.of(change.unit.filling).order}."
    _line(change, posting, What.ORDER, says=says, standings=standings).save()


def note_a_wave(
    change: Change, posting: Posting, everyone: Sequence[Colleague], chosen: Collection[Colleague]
) -> None:
    """Writes down whom a wave skipped. Those whom it asked have their `Offer` rows."""
    if chosen or not posting.group_record().exists():
        note_the_order(change, posting, everyone)
    last = max((one.place for one in chosen), default=None)
    skipped = [one for one in in_order(everyone) if last and one.place < last and not one.offer]
    reasons = ((one, one.why_not) for one in skipped if one.why_not and not one.has_answered)
    note_passed_over(change, posting, reasons)


def note_passed_over(
    change: Change, posting: Posting, reasons: Iterable[tuple[Colleague, str]]
) -> None:
    """A person is noted once, and again only if the reason changes."""
    earlier = posting.group_record().filter(what=What.PASSED_OVER).order_by("pk")
    known = dict(earlier.values_list("person", "says"))
    RecordLine.objects.bulk_create(
        _line(change, posting, What.PASSED_OVER, person_id=one.person.pk, says=why)
        for one, why in reasons
        if known.get(one.person.pk) != why
    )


def _why_there(one: Colleague) -> str:
    wants = "Wants the day." if one.shown_wish == Wish.EXTRA else ""
    review = "Needs approval." if one.verdict.needs_review else ""
    return " ".join(filter(None, [wants, one.basis, f"{one.verdict.effect}.", review]))


def _line(change: Change, posting: Posting, what: What, **fields: object) -> RecordLine:
    by = change.actor.name if change.actor and change.actor.pk != fields.get("person_id") else ""
    return RecordLine(posting=posting, at=change.now, what=what, by=by, **fields)
