"""Place the rest proposes shifts and moves, and the scheduler answers each."""

import pytest

from claims.planning.grid.sketch import WEEK
from claims.records.placement import Part
from claims.roster.holidays import set_holidays
from claims.rules.commitments import Minimum
from claims.signup.periods import close_signup, open_signup
from claims.signup.picking import pick
from claims.signup.proposals import accept_proposals, place_the_rest, proposals_in, undo_proposals
from claims.signup.publishing import publish_signup
from claims.signup.tallies import Tallies
from claims.staff.refusals import Code
from claims.swaps.people.orientation import set_orientation
from notifications.database import database_now
from tests.support.refusals import refused
from tests.support.scheduler import Scheduler
from tests.support.signups import (
    FRI,
    MON,
    SAT,
    SUN,
    THU,
    TUE,
    WED,
    Period,
    faults_in,
    seeded_period,
    spots_open,
)

ONE_SHIFT = 0.3  # as an FTE, in one week


@pytest.fixture
def week(floor):
    return Period(floor, last=SAT)


def place(period):
    period.close()
    place_the_rest(by=period.floor.pat, signup=period.signup)
    return list(proposals_in(period.current, database_now()))


def only_needed_on(period, *days, count=1):
    period.floor.unit.needs = []
    period.floor.unit.save(update_fields=["needs"])
    period.need(count, weekdays=tuple(day.weekday() for day in days))


@pytest.mark.parametrize("seed", [0, 1])
def test_a_floor_with_enough_staff_is_filled_and_no_rule_is_broken(floor, seed):
    signup, scheduler = seeded_period(seed, people=24, weeks=3)
    before, needed = spots_open(signup)

    place_the_rest(by=scheduler, signup=signup)

    assert faults_in(signup) == []
    assert spots_open(signup)[0] <= 0.02 * needed < before / 5


def test_someone_under_their_fte_goes_where_the_need_is_greatest(floor, week):
    week.pick(floor.denise, SUN, MON, TUE), week.pick(floor.linh, WED, FRI, SAT)
    week.employ(floor.maria, ONE_SHIFT)

    [proposal] = place(week)

    assert proposal.says == "Added Maria Lopez's Thu Mar 18 7a – 7p."
    assert proposal.reason == "They had 0 of 1 shift. Thu Mar 18 days was 2 RN short."


def test_it_waits_for_sign_up_to_close(floor, week):
    with refused(Code.TIED_UP, naming="Close"):
        place_the_rest(by=floor.pat, signup=week.signup)


def test_it_never_adds_overtime_or_goes_over_a_need(floor, week):
    only_needed_on(week, SUN, TUE, THU, FRI, SAT)
    week.employ(floor.maria, 1.5), week.employ(floor.denise, 1.5)

    place(week)

    assert sorted(len(week.days_of(nurse)) for nurse in (floor.maria, floor.denise)) == [2, 3]


def test_a_crew_that_lacks_a_qualification_gets_whoever_has_it(floor, week):
    week.need(1, role="", qualification="Charge", weekdays=(WED.weekday(),))
    floor.qualify(floor.grace, "Charge"), week.employ(floor.grace, ONE_SHIFT)
    week.pick(floor.maria, WED)

    [proposal] = place(week)

    assert (week.days_of(floor.grace), "lacked Charge" in proposal.reason) == ([WED], True)


def test_a_full_crew_makes_room_for_a_qualification_that_another_can_spare(floor, week):
    only_needed_on(week, MON, TUE, count=2), week.need(1, role="", qualification="Charge")
    floor.qualify(floor.grace, "Charge"), floor.qualify(floor.linh, "Charge")
    week.need(3, weekdays=(MON.weekday(),))
    week.pick(floor.grace, MON), week.pick(floor.linh, MON)
    week.pick(floor.maria, TUE), week.pick(floor.denise, TUE)

    place(week)

    nurses = floor.grace, floor.linh, floor.maria, floor.denise
    assert [week.days_of(nurse) for nurse in nurses] == [[MON], [TUE], [MON], [TUE]]


def test_whoever_worked_a_holiday_last_time_is_spared_it(floor, week):
    set_holidays(by=floor.pat, unit=floor.unit, names=[], new_name="Founders Day", new_day=MON)
    only_needed_on(week, MON, TUE)
    floor.shift(floor.maria, MON.replace(year=2026))
    week.employ(floor.maria, ONE_SHIFT), week.employ(floor.denise, ONE_SHIFT)

    place(week)

    assert (week.days_of(floor.maria), week.days_of(floor.denise)) == ([TUE], [MON])


def test_the_pick_that_moves_is_that_of_whoever_has_been_moved_least(floor, week):
    def lower_the_need_and_place(signup):
        week.need(2)
        for nurse in (floor.maria, floor.denise):
            pick(by=nurse, signup=signup, day=signup.first, part=Part.DAY)
        week.need(1), close_signup(by=floor.pat, signup=signup)
        place_the_rest(by=floor.pat, signup=signup)
        return list(publish_signup(by=floor.pat, signup=signup, answers={}).plan.moved_picks)

    assert lower_the_need_and_place(week.signup) == [floor.maria.pk]
    later = open_signup(by=floor.pat, unit=floor.unit, first=SUN + WEEK, last=SAT + WEEK)
    assert lower_the_need_and_place(later) == [floor.denise.pk]

    members = [floor.member(nurse) for nurse in (floor.maria, floor.denise, floor.linh)]
    later.refresh_from_db()
    standings = Tallies(floor.unit, members, later.commitments, later).standings
    assert [standing.times_moved for standing in standings.values()] == [1, 1, 0]


def test_a_pick_moves_to_make_room_for_someone_who_fits_nowhere_else(floor, week):
    only_needed_on(week, MON, TUE)
    week.pick(floor.denise, MON), week.employ(floor.maria, ONE_SHIFT)
    floor.wish(floor.maria, TUE, "cannot")

    moved, _ = place(week)

    assert (week.days_of(floor.maria), week.days_of(floor.denise)) == ([MON], [TUE])
    assert "makes room for Maria Lopez" in moved.reason


def test_someone_who_skipped_their_weekend_is_moved_to_one(floor):
    week = Period(floor, last=SAT, minimums={Minimum.WEEKEND: 1})
    floor.unit.memberships.exclude(person=floor.maria).update(takes_shifts=False)
    week.employ(floor.maria, ONE_SHIFT), week.pick(floor.maria, WED)

    [proposal] = place(week)

    assert week.days_of(floor.maria) == [SUN]
    assert "0 of 1 weekend" in proposal.reason


def test_an_orientee_follows_their_preceptor_who_is_then_not_moved(floor, week):
    member = floor.member(floor.linh)
    set_orientation(by=floor.pat, member=member, until=SAT, preceptor=floor.maria)
    week.pick(floor.maria, MON, THU), week.pick(floor.denise, MON)
    Scheduler(floor, floor.pat).type("D", floor.linh, MON), week.need(1)

    place(week)

    assert week.days_of(floor.maria) == week.days_of(floor.linh) == [MON, THU]
    assert week.days_of(floor.denise) != [MON]
    assert {row.kind for row in floor.unit.draft_shifts.filter(holder=floor.linh)} == {
        "orientation"
    }


def test_a_pick_that_a_later_shift_rules_out_is_removed(floor, week):
    floor.also_works_on(floor.other_unit, floor.maria), week.pick(floor.maria, MON)
    floor.shift(floor.maria, MON, unit=floor.other_unit)

    [proposal] = place(week)

    assert proposal.says.startswith("Removed")
    assert list(publish_signup(by=floor.pat, signup=week.signup, answers={}).plan.moved_picks)


def test_each_proposal_is_accepted_or_undone_on_its_own(floor, week):
    week.pick(floor.maria, MON), week.pick(floor.denise, MON), week.need(1)
    week.employ(floor.linh, 2 * ONE_SHIFT)
    move, first, second = place(week)
    answer = {"by": floor.pat, "signup": week.signup}

    accept_proposals(**answer, step_ids=[first.pk])
    assert undo_proposals(**answer, step_ids=[move.pk, first.pk, second.pk]) == (2, [])

    assert (week.days_of(floor.maria), len(week.days_of(floor.linh))) == ([MON], 1)
    with refused(Code.ALREADY_DONE):
        accept_proposals(**answer, step_ids=[second.pk])


def test_undoing_all_keeps_only_a_proposal_whose_pick_cannot_go_back(floor, week):
    week.pick(floor.maria, MON), floor.shift(floor.maria, MON, "11:00-23:00")
    week.employ(floor.linh, ONE_SHIFT)
    removal, addition = place(week)
    answer = {"by": floor.pat, "signup": week.signup}

    done, [why] = undo_proposals(**answer, step_ids=[removal.pk, addition.pk])

    assert (done, "Maria Lopez" in why, floor.unit.draft_shifts.count()) == (1, True, 0)
    with refused(Code.OVERLAP, naming="Maria Lopez"):
        undo_proposals(**answer, step_ids=[removal.pk])
