"""These timers tell each group of its turn, and remind whoever still owes shifts."""

from datetime import datetime, timedelta

from claims.roster.models import SignUp
from claims.rules.commitments import Progress
from claims.signup import texts
from claims.signup.schedules import schedules_of
from claims.signup.spots import roles_with_needs
from claims.staff.changes import TIMER, Change, changing
from claims.staff.models import Membership, MembershipQuerySet, Person
from notifications.queue.timers import arm, job

REMIND_BEFORE = timedelta(hours=24)


def arm_timers(signup: SignUp, now: datetime) -> None:
    """Arm the timers. Nobody is told twice, so this is safe to repeat."""
    unit_id = signup.unit_id
    turns = [signup.turn_starts(turn) for turn in range(signup.groups)]
    halfway = turns[-1] + (signup.closes_at - turns[-1]) / 2
    remind_at = max(signup.closes_at - REMIND_BEFORE, halfway, now)
    arm(
        *(
            tell_of_turn.timer(
                max(starts, now), signup.topic, unit_id=unit_id, signup_id=signup.pk, turn=turn
            )
            for turn, starts in enumerate(turns)
        ),
        remind_to_sign_up.timer(remind_at, signup.topic, unit_id=unit_id, signup_id=signup.pk),
    )


def invited_to(signup: SignUp) -> MembershipQuerySet:
    """Return the staff who are expected to sign up."""
    members = signup.unit.memberships.current().with_details().order_by("person__name")
    needed = members.filter(takes_shifts=True, role__name__in=roles_with_needs(signup.unit))
    return needed.exclude(orienting_until__gte=signup.last)


def still_owing(signup: SignUp, members: list[Membership]) -> dict[Person, Progress]:
    schedules = schedules_of(signup.unit, members, signup.commitments).values()
    progress = {schedule.member.person: schedule.progress for schedule in schedules}
    return {person: so_far for person, so_far in progress.items() if so_far.owes}


@job("tell_of_signup_turn")
def tell_of_turn(*, unit_id: int, signup_id: int, turn: int) -> None:
    with changing(unit_id, by=TIMER) as change:
        if signup := _still_open(change, signup_id):
            members = invited_to(signup)
            people = [
                member.person for member in members if signup.turn_of(member.signup_group) == turn
            ]
            texts.tell_of_opening(change, signup, people)


@job("remind_to_sign_up")
def remind_to_sign_up(*, unit_id: int, signup_id: int) -> None:
    with changing(unit_id, by=TIMER) as change:
        if signup := _still_open(change, signup_id):
            texts.remind(change, signup, still_owing(signup, list(invited_to(signup))))


def _still_open(change: Change, signup_id: int) -> SignUp | None:
    return change.unit.signups.filter(pk=signup_id, closes_at__gt=change.now).first()
