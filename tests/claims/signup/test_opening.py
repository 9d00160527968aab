"""A scheduler opens a period, its groups take turns, and it closes."""

from collections import Counter
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command

from claims.planning.grid.editing import add_draft_shift
from claims.planning.grid.sketch import DAY, WEEK
from claims.rules.commitments import Minimum
from claims.signup.groups import regroup
from claims.signup.periods import cancel_signup, change_closing, open_signup
from claims.signup.publishing import start_over
from claims.staff.refusals import Code
from notifications.database import database_now
from shiftswap.web.signup.forms import OpenForm
from tests.support import floor as this_week
from tests.support.refusals import refused
from tests.support.scheduler import Scheduler
from tests.support.signups import FIRST, LAST, MON, SAT, TUE, Period

LATER = LAST + DAY


def command(*arguments):
    call_command(*map(str, arguments), "--unit", "4 West", stdout=(out := StringIO()))
    return out.getvalue()


def test_bad_periods_are_refused_with_their_cause(floor, period):
    faults = [
        (Code.OVERLAP, "Sun Mar 14 to Sat Mar 27", {"first": LAST, "last": LAST + WEEK}),
        (Code.LIMIT, "12 weeks", {"last": LATER + 12 * WEEK}),
        (Code.BAD_INPUT, "last day", {"last": LAST}),
        (Code.TOO_LATE, "after today", {"first": this_week.MON, "last": this_week.FRI}),
        (Code.TOO_LATE, "closing time", {"closes_at": floor.at(this_week.MON, "08:00")}),
        (Code.BAD_INPUT, "first day", {"closes_at": floor.at(LATER, "08:00")}),
        (Code.BAD_INPUT, "Wed Mar 10", {"groups": 4, "turn": timedelta(days=3)}),
        (Code.BAD_INPUT, "4 groups", {"groups": 5}),
        (Code.BAD_INPUT, "only 24", {"minimums": {Minimum.WEEKEND: 25}}),
        (Code.NOT_YOURS, "scheduler", {"by": floor.grace}),
        (Code.BAD_INPUT, "no staffing needs", {"by": floor.outsider, "unit": floor.other_unit}),
    ]
    usual = {"by": floor.pat, "unit": floor.unit, "first": LATER, "last": LATER + 12 * WEEK - DAY}
    for code, cause, arguments in faults:
        with refused(code, naming=cause):
            open_signup(**usual | arguments)
    assert len(open_signup(**usual).dates) == 84


def test_each_group_is_told_of_its_turn_and_cannot_pick_before_it(floor):
    period = Period(floor, groups=2)
    assert [floor.member(nurse).signup_group for nurse in (floor.maria, floor.denise)] == [0, 1]

    opened = "4 West: Sign-up for Mar 14 to Mar 27 is open to you until Mon Mar 8 5p. Pick your"
    assert floor.text(floor.maria).startswith(opened)
    assert floor.texts(floor.denise) == floor.texts(floor.keisha) == floor.texts(floor.pat) == []
    with refused(Code.NOT_OFFERED, naming="Wed Mar 3 9a"):
        period.pick(floor.denise, MON)

    floor.wait(days=2, minutes=1)
    assert floor.text(floor.denise).startswith(opened)
    period.pick(floor.denise, MON), period.pick(floor.maria, MON)
    assert floor.texts(floor.maria) == []


def test_groups_are_even_and_lasting_and_take_turns_going_first(floor):
    def groups():
        return dict(
            floor.unit.memberships.filter(role__name="RN").values_list("person", "signup_group")
        )

    def open_next(weeks):
        day = LAST + weeks * WEEK
        return open_signup(by=floor.pat, unit=floor.unit, first=day, last=day, groups=2)

    period = Period(floor, groups=2)
    before = groups()
    floor.hire("Nina New"), floor.hire("Noah New")

    assert [period.signup.first_group, open_next(1).first_group, open_next(2).first_group] == [
        0,
        1,
        0,
    ]
    assert before.items() < groups().items()
    assert Counter(groups().values()) == {0: 3, 1: 3}


def test_someone_moved_to_a_group_that_has_begun_is_told_and_nobody_is_told_twice(floor):
    period = Period(floor, groups=2)
    floor.wait(minutes=1), floor.clear_texts()

    regroup(by=floor.pat, signup=period.signup, groups={floor.denise.pk: 0})

    floor.wait(minutes=1)
    assert "is open to you" in floor.text(floor.denise)
    assert floor.texts(floor.maria) == []


def test_only_those_who_still_owe_are_reminded_and_not_overnight(floor):
    period = Period(
        floor, minimums={Minimum.WEEKEND: 1}, closes_at=floor.at(this_week.FRI, "23:00")
    )
    period.employ(floor.maria, 0.3), period.pick(floor.maria, MON), period.pick(floor.linh, SAT)
    floor.wait_until(floor.at(this_week.THU, "22:00")), floor.clear_texts()
    floor.wait_until(floor.at(this_week.FRI, "06:00"))
    period.pick(floor.denise, SAT)  # after the reminder was written

    assert floor.texts(floor.maria) == []
    floor.wait_until(floor.at(this_week.FRI, "08:00"))

    assert "closes Fri Mar 5 11p. You have 1 of 2 shifts, 0 of 1 weekend." in floor.text(
        floor.maria
    )
    assert floor.texts(floor.linh) == floor.texts(floor.denise) == []


def test_it_closes_by_the_clock_with_no_worker_and_can_be_reopened(floor, period):
    period.pick(floor.maria, MON)
    floor.set_clock(period.signup.closes_at)
    for act in (period.pick, period.give_up):
        with refused(Code.TOO_LATE, naming="Mon Mar 8 5p"):
            act(floor.maria, MON)

    def reopen():
        change_closing(by=floor.pat, signup=period.signup, closes_at=period.signup.closes_at + DAY)

    Scheduler(floor, floor.pat).drag(floor.maria, MON, floor.maria, TUE)
    with refused(Code.TIED_UP, naming="Start over"):
        reopen()
    start_over(by=floor.pat, signup=period.signup), reopen()

    period.pick(floor.maria, TUE)
    assert period.days_of(floor.maria) == [MON, TUE]


def test_canceling_tells_those_who_picked_and_keeps_a_schedulers_own_edits(floor, period):
    period.pick(floor.maria, MON)
    add_draft_shift(by=floor.pat, unit=floor.unit, holder=floor.linh, hours=floor.span(TUE))
    floor.wait(minutes=1), floor.clear_texts()

    cancel_signup(by=floor.pat, signup=period.signup)

    floor.wait(days=8)
    assert "was canceled, and so were your picks" in floor.text(floor.maria)
    assert floor.texts(floor.denise) == []
    assert (period.days_of(floor.maria), period.days_of(floor.linh)) == ([], [TUE])
    assert "Sign up" not in floor.browser(floor.maria).read("/mine/")


def test_the_form_suggests_a_period_that_follows_the_schedule_and_has_time_for_every_turn(floor):
    Period(floor, groups=3, turn=timedelta(days=4), closes_at=floor.at(FIRST, "00:00"))
    for nurse in (floor.maria, floor.denise):
        floor.shift(nurse, LAST + WEEK)
    floor.shift(floor.maria, LAST + 2 * WEEK)

    form = OpenForm(None, floor.unit, database_now())

    assert (form["first"].value(), form["closes_on"].value()) == (LATER + WEEK, FIRST - DAY)


def test_the_next_period_takes_the_last_ones_minimums_in_proportion(floor):
    Period(floor, minimums={Minimum.WEEKEND: 2, Minimum.HOLIDAY: 1})

    signup = open_signup(by=floor.pat, unit=floor.unit, first=LATER, last=LAST + 6 * WEEK)

    assert signup.minimums == {Minimum.WEEKEND: 6, Minimum.HOLIDAY: 1}


@pytest.mark.parametrize("in_two_steps", [False, True])
def test_by_command_and_route_alone(floor, in_two_steps):
    call_command("configure_unit", "4 West", "--need", "RN 7a-7p 1", stdout=StringIO())
    assert "open on 4 West until Mon Mar 8 5p" in command(
        "open_signup", "--from", FIRST, "--to", LAST
    )
    maria = floor.browser(floor.maria)
    for day, part in (MON, "days"), (TUE, "days"), (TUE, "none"):
        maria.post(f"/signup/{day}/", {"part": part})

    if in_two_steps:
        assert "is closed. Picks: 1." in command("close_signup")
        assert floor.roster() == []
    assert "Picks moved: 0" in command("close_signup", "--publish")

    assert floor.roster() == ["Maria Lopez: Mon Mar 15 7a – 7p"]
    with refused(Code.NOT_FOUND, naming="4 West", by_command=True):
        command("close_signup", "--publish")
