"""This page merges two records of the same person."""

import re
from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from claims.staff.formats.names import name_key
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.namesakes import Namesakes
from claims.swaps.assignments import cancel_shift
from claims.swaps.people.merging import Pair, merge_people
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.manage.members import member_or_404
from shiftswap.web.submissions import submit


@for_unit(Access.SCHEDULER)
def merge(request: SignedIn, unit: Unit, member_id: int) -> HttpResponse:
    chosen = request.GET.get("with", "")
    if merged := _already_merged_membership(unit, member_id, chosen):
        messages.info(request, "Those records have been merged.")
        return redirect("member", unit.pk, merged.pk)
    member = member_or_404(unit, member_id)
    choices = _merge_candidates(request, member)
    page: dict[str, object] = {"unit": unit, "member": member}
    if chosen not in choices:
        alike = {
            pk: label
            for pk, (name, label) in choices.items()
            if name == name_key(member.person.name)
        }
        page |= {"alike": alike, "others": {pk: label for pk, (_, label) in choices.items()}}
        return render(request, "manage/merge_choose.html", page)

    pair = Pair(member.person, Person.objects.get(pk=chosen))
    lacking = [
        record_unit
        for record_unit in pair.units
        if not request.viewer.has(Access.SCHEDULER, record_unit.pk)
    ]
    if lacking:
        page |= {"lacking": lacking, "label": choices[chosen][1]}
    elif request.method == "POST":
        return _strike_or_merge(request, unit, pair)
    else:
        page |= {"pair": pair, "records": _record_summaries(request, pair), "now": timezone.now()}
    return render(request, "manage/merge.html", page)


def _already_merged_membership(unit: Unit, member_id: int, chosen: str) -> Membership | None:
    """Return the remaining membership if this page's two records have already been merged."""
    if not re.fullmatch("[0-9]{1,9}", chosen):
        return None
    merged = unit.memberships.filter(person__absorbed__isnull=False)
    remaining = merged.filter(person=Person.current_id(int(chosen))).first()
    still_apart = unit.memberships.filter(pk=member_id).exclude(pk=remaining.pk if remaining else 0)
    return None if still_apart.exists() else remaining


def _strike_or_merge(request: SignedIn, unit: Unit, pair: Pair) -> HttpResponse:
    scheduler, seen = request.viewer.person, request.POST.get("seen", "never seen")
    overlapping = {
        str(shift.pk): shift
        for overlap in pair.overlaps
        for shift in overlap
        if shift.ends_at <= timezone.now()
    }
    if shift := overlapping.get(request.POST.get("strike", "")):
        submit(
            request,
            partial(cancel_shift, by=scheduler, shift=shift, seen=seen, never_worked=True),
            "Shift removed.",
        )
    for kept, absorbed in [(pair.first, pair.second), (pair.second, pair.first)]:
        if request.POST.get("keep") == str(kept.pk) and submit(
            request,
            partial(merge_people, by=scheduler, kept=kept, absorbed=absorbed, seen=seen),
            f"Merged. {kept.name} has one record, with the shifts of both.",
        ):
            return redirect("member", unit.pk, unit.memberships.get(person=kept).pk)
    return redirect(request.get_full_path())


def _merge_candidates(request: SignedIn, member: Membership) -> dict[str, tuple[str, str]]:
    """Map the ID of each person who could be the same as `member` to a name key and a label.

    From units that the viewer does not schedule, only people with the same name are included.
    """
    scheduled = Membership.objects.filter(unit__in=request.viewer.units(Access.SCHEDULER))
    other_members = scheduled.exclude(person=member.person).select_related("person", "unit", "role")
    choices = {
        str(namesake.person_id): (name_key(namesake.name), str(namesake))
        for namesake in Namesakes(member.unit).of(member.person.name)
    }
    for other in other_members.order_by("person__name", "-pk"):
        label = f"{other.person.name} of {other.unit.name}, {other.role.name}"
        choices[str(other.person_id)] = name_key(other.person.name), label
    return choices


def _record_summaries(request: SignedIn, pair: Pair) -> list[tuple[Person, list[Membership], int]]:
    """Return each record's person, memberships and shift count, the likelier one to keep first."""
    shifts = {person: person.shifts.standing().count() for person in (pair.first, pair.second)}

    def signs_of_use(person: Person) -> tuple[int, ...]:
        is_viewer = person == request.viewer.person
        return is_viewer, bool(person.last_login), bool(person.phone), shifts[person]

    return [
        (
            person,
            [membership for membership in pair.memberships if membership.person_id == person.pk],
            shifts[person],
        )
        for person in sorted([pair.first, pair.second], key=signs_of_use, reverse=True)
    ]
