"""Staff sign up in groups that take turns. Each person keeps their group from period to period."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from string import ascii_uppercase
from typing import NamedTuple

from claims.roster.models import SignUp
from claims.signup.timers import arm_timers
from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.models import Access, Membership, Unit
from claims.staff.refusals import Code, Refusal

MOST_GROUPS = 4


class Turn(NamedTuple):
    group: str
    starts_at: datetime
    members: list[Membership]


def turns_of(signup: SignUp, members: list[Membership]) -> list[Turn]:
    return [
        Turn(
            group_name(signup.group_at(turn)),
            signup.turn_starts(turn),
            [member for member in members if signup.turn_of(member.signup_group) == turn],
        )
        for turn in range(signup.groups)
    ]


def group_name(group: int) -> str:
    return ascii_uppercase[group]


def split_staff(unit: Unit, groups: int) -> int:
    """Put everyone in one of these groups, and return the group whose turn it is to go first.

    Each role and usual shift is split evenly. A new number of groups splits everyone again.
    """
    if groups == 1:
        return 0
    previous = unit.signups.filter(groups__gt=1).order_by("pk").last()
    if previous and previous.groups != groups:
        previous = None
    members = list(unit.memberships.current().order_by("role", "usual_shift", "pk"))
    alike: Counter[tuple[int, str, int | None]] = Counter()
    sizes: Counter[int | None] = Counter()
    is_placed = {
        member: bool(previous) and member.signup_group in range(groups) for member in members
    }
    for member in sorted(members, key=lambda member: not is_placed[member]):
        if not is_placed[member]:
            counts = [
                (alike[member.role_id, member.usual_shift, n], sizes[n], n) for n in range(groups)
            ]
            member.signup_group = min(counts)[-1]
        alike[member.role_id, member.usual_shift, member.signup_group] += 1
        sizes[member.signup_group] += 1
    Membership.objects.bulk_update(members, ["signup_group"])
    return (previous.first_group + 1) % groups if previous else 0


def regroup(*, by: Actor, signup: SignUp, groups: Mapping[int, int]) -> None:
    """Move some people to other groups. `groups` is keyed by person id."""
    with changing(signup.unit_id, by=by, access=Access.SCHEDULER) as change:
        for member in change.unit.memberships.current().with_details().filter(person__in=groups):
            if (group := groups[member.person_id]) not in range(signup.groups):
                raise Refusal(Code.BAD_INPUT, f"This sign-up has only {signup.groups} groups.")
            if group != member.signup_group:
                Membership.objects.filter(pk=member.pk).update(signup_group=group)
                facts = {"group": group_name(group)}
                change.record(Kind.SIGNUP_GROUPS, person=member.person, facts=facts)
        for still_open in change.unit.signups.filter(closes_at__gt=change.now):
            arm_timers(still_open, change.now)
