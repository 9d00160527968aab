"""Merging two records of one person."""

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
    if merged := _merged_already(unit, member_id, chosen):
        messages.info(request, "Those records have been merged.")
        return redirect("member", unit.pk, merged.pk)
    member = member_or_404(unit, member_id)
    choices = _choices(request, member)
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
    lacking = [one for one in pair.units if not request.viewer.has(Access.SCHEDULER, one.pk)]
    if lacking:
        page |= {"lacking": lacking, "label": choices[chosen][1]}
    elif request.method == "POST":
        return _act(request, unit, pair)
    else:
        page |= {"pair": pair, "records": _records(request, pair), "now": timezone.now()}
    return render(request, "manage/merge.html", page)


def _merged_already(unit: Unit, member_id: int, chosen: str) -> Membership | None:
    """The one membership that is left, if this page's two records are now one."""
    if not re.fullmatch("[0-9]{1,9}", chosen):
        return None
    merged = unit.memberships.filter(person__absorbed__isnull=False)
    hers = merged.filter(person=Person.id_now(int(chosen))).first()
    still_apart = unit.memberships.filter(pk=member_id).exclude(pk=hers.pk if hers else 0)
    return None if still_apart.exists() else hers


def _act(request: SignedIn, unit: Unit, pair: Pair) -> HttpResponse:
    me, seen = request.viewer.person, request.POST.get("seen", "never seen")
    overlapping = {
        str(one.pk): one for both in pair.overlaps for one in both if one.ends_at <= timezone.now()
    }
    if shift := overlapping.get(request.POST.get("strike", "")):
        submit(
            request,
            partial(cancel_shift, by=me, shift=shift, seen=seen, never_worked=True),
            "Struck off.",
        )
    for kept, absorbed in [(pair.one, pair.other), (pair.other, pair.one)]:
        if request.POST.get("keep") == str(kept.pk) and submit(
            request,
            partial(merge_people, by=me, kept=kept, absorbed=absorbed, seen=seen),
            f"Merged. {kept.name} has one record, with the shifts of both.",
        ):
            return redirect("member", unit.pk, unit.memberships.get(person=kept).pk)
    return redirect(request.get_full_path())


def _choices(request: SignedIn, member: Membership) -> dict[str, tuple[str, str]]:
    """By person id: the key of a name, and a label. Of other units, only her namesakes."""
    scheduled = Membership.objects.filter(unit__in=request.viewer.units(Access.SCHEDULER))
    on_her_units = scheduled.exclude(person=member.person).select_related("person", "unit", "role")
    choices = {
        str(one.person_id): (name_key(one.name), str(one))
        for one in Namesakes(member.unit).of(member.person.name)
    }
    for one in on_her_units.order_by("person__name", "-pk"):
        label = f"{one.person.name} of {one.unit.name}, {one.role.name}"
        choices[str(one.person_id)] = name_key(one.person.name), label
    return choices


def _records(request: SignedIn, pair: Pair) -> list[tuple[Person, list[Membership], int]]:
    """The one that she most likely wants to keep comes first."""

    shifts = {person: person.shifts.standing().count() for person in (pair.one, pair.other)}

    def is_in_use(person: Person) -> tuple[int, ...]:
        is_me = person == request.viewer.person
        return is_me, bool(person.last_login), bool(person.phone), shifts[person]

    return [
        (
            person,
            [one for one in pair.memberships if one.person_id == person.pk],
            shifts[person],
        )
        for person in sorted([pair.one, pair.other], key=is_in_use, reverse=True)
    ]
