"""These queries say who is expected to sign up, and which of them still owe shifts."""

from claims.roster.models import SignUp
from claims.rules.commitments import Progress
from claims.signup.schedules import schedules_of
from claims.signup.spots import roles_with_needs
from claims.staff.models import Membership, MembershipQuerySet, Person


def participants_in(signup: SignUp) -> MembershipQuerySet:
    members = signup.unit.memberships.current().with_details().order_by("person__name")
    needed = members.filter(takes_shifts=True, role__name__in=roles_with_needs(signup.unit))
    return needed.exclude(orienting_until__gte=signup.last)


def still_owing(signup: SignUp, members: list[Membership]) -> dict[Person, Progress]:
    schedules = schedules_of(signup.unit, members, signup.commitments).values()
    progress = {schedule.member.person: schedule.progress for schedule in schedules}
    return {person: so_far for person, so_far in progress.items() if so_far.owes}
