"""These timers tell each group of its turn, and remind whoever still owes shifts."""

from datetime import datetime, timedelta

from claims.roster.models import SignUp
from claims.signup import texts
from claims.signup.participants import participants_in, still_owing
from claims.staff.changes import TIMER, Change, changing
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


@job("tell_of_signup_turn")
def tell_of_turn(*, unit_id: int, signup_id: int, turn: int) -> None:
    with changing(unit_id, by=TIMER) as change:
        if signup := _still_open(change, signup_id):
            members = participants_in(signup)
            people = [
                member.person for member in members if signup.turn_of(member.signup_group) == turn
            ]
            texts.tell_of_opening(change, signup, people)


@job("remind_to_sign_up")
def remind_to_sign_up(*, unit_id: int, signup_id: int) -> None:
    with changing(unit_id, by=TIMER) as change:
        if signup := _still_open(change, signup_id):
            texts.remind(change, signup, still_owing(signup, list(participants_in(signup))))


def _still_open(change: Change, signup_id: int) -> SignUp | None:
    return change.unit.signups.filter(pk=signup_id, closes_at__gt=change.now).first()
