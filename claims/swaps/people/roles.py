"""When a person's role is corrected, their upcoming shifts can be given the new role too."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.models import Access, Membership
from claims.swaps.checks import require_all_as_seen
from claims.swaps.moves import Move, move_hours
from claims.swaps.texts import announce

NO_ROLE_YET = "Staff"  # for someone whom a schedule added without giving a role


def shifts_in_former_role(member: Membership, role: str, now: datetime) -> list[Shift]:
    """Return a member's upcoming shifts that are still in their former role.

    A shift that they picked up is left out, because it keeps the role that the unit needed.
    """
    person = member.person_id
    scheduled_for_member = Q(listed_for=person) & (Q(holder=person) | Q(holder=None))
    upcoming = member.unit.shifts.standing().filter(role__name=role, starts_at__gt=now)
    shifts = upcoming.filter(scheduled_for_member | Q(holder=person, role__name=NO_ROLE_YET))
    return list(
        shifts.exclude(role=member.role).select_related("role", "holder").order_by("starts_at")
    )


def former_role(member: Membership, now: datetime) -> str:
    """Return the role of a member's next own shift that is not in their current role, if any."""
    own = member.unit.shifts.standing().filter(holder=member.person_id, listed_for=member.person_id)
    upcoming = own.filter(starts_at__gt=now).exclude(role=member.role).order_by("starts_at")
    return upcoming.values_list("role__name", flat=True).first() or ""


def correct_shift_roles(*, by: Actor, member: Membership, role: str, seen: Collection[str]) -> None:
    """Change the shifts in the former `role` to the member's current role.

    `seen` has the states of the shifts that were shown.
    """
    with changing(member.unit_id, by=by, access=Access.SCHEDULER) as change:
        member = Membership.objects.get(pk=member.pk)
        shifts = shifts_in_former_role(member, role, change.now)
        require_all_as_seen(shifts, seen)
        apply_role_to_shifts(change, member, shifts)


def apply_role_to_shifts(change: Change, member: Membership, shifts: list[Shift]) -> None:
    moves = [
        Move(shift, shift.holder, Kind.ROLE_CORRECTED, new_role=member.role) for shift in shifts
    ]
    moved = move_hours(change, *moves)
    announce(change, moved.events[0], *moved.news)
