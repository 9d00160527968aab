"""A nurse takes and gives up spots."""

from datetime import time

import pytest

from claims.crews.needs import adjust_need
from claims.floating.floats import float_nurse
from claims.planning.grid.editing import add_draft_shift
from claims.planning.grid.sketch import DAY, WEEK
from claims.records.placement import Part
from claims.roster.leave import set_leave
from claims.roster.unit_rules import add_need
from claims.rules.commitments import Minimum
from claims.rules.needs import Need
from claims.signup.periods import open_signup
from claims.signup.picking import pick, repeat_week
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.swaps.people.leavers import deactivate
from claims.swaps.people.merging import merge_people
from claims.swaps.people.orientation import set_orientation
from claims.swaps.time_zones import correct_time_zone
from tests.support import floor as this_week
from tests.support.refusals import refused
from tests.support.scheduler import Scheduler
from tests.support.signups import FIRST, FRI, LAST, MON, SAT, SUN, THU, TUE, WED, Period


def take_off(floor, person, first, last=None, unit=None):
    member = (unit or floor.unit).memberships.get(person=person)
    set_leave(by=OPERATOR, member=member, first=first, last=last or first, on_leave=True)


def test_a_full_day_closes_until_someone_gives_it_up(floor, period):
    period.pick(floor.maria, MON), period.pick(floor.denise, MON)

    with refused(Code.TAKEN, naming=["Mon Mar 15 days", "full"]):
        period.pick(floor.linh, MON)
    with refused(Code.ALREADY_DONE):
        period.pick(floor.maria, MON)
    period.give_up(floor.maria, MON), period.pick(floor.linh, MON)

    assert (period.left(MON), period.days_of(floor.maria), period.days_of(floor.linh)) == (
        0,
        [],
        [MON],
    )
    with refused(Code.ALREADY_DONE):
        period.give_up(floor.maria, MON)


def test_spots_are_the_needs_less_what_is_scheduled(floor, period):
    floor.shift(floor.grace, SUN), floor.vacancy(MON)
    add_draft_shift(by=floor.pat, unit=floor.unit, holder=floor.grace, hours=floor.span(TUE))
    floor.shift(floor.grace, WED, "07:00-15:00")
    floor.shift(floor.grace, THU, "15:00-19:00"), floor.shift(floor.linh, THU, kind="class")
    floor.shift(floor.keisha, THU, role="CNA"), floor.shift(floor.grace, FRI, "07:00-11:00")
    role = floor.member(floor.maria).role
    adjust_need(by=floor.pat, unit=floor.unit, role=role, day=FRI, part=Part.DAY, needed=5)

    assert [period.left(day) for day in (SUN, MON, TUE, WED, THU, FRI, SAT)] == [
        1,
        1,
        1,
        1,
        2,
        5,
        2,
    ]
    with refused(Code.NOT_OFFERED, naming="CNA"):
        period.pick(floor.keisha, SAT)


@pytest.mark.parametrize(
    ("needs", "spots"),
    [
        ([(3, 7, 19), (2, 19, 7), (4, 15, 23)], {Part.DAY: 3, Part.EVENING: 2, Part.NIGHT: 2}),
        ([(3, 7, 15), (2, 15, 23), (1, 23, 7)], {Part.DAY: 3, Part.EVENING: 2, Part.NIGHT: 1}),
        ([(2, 7, 7)], {Part.DAY: 2, Part.NIGHT: 2}),
    ],
)
def test_needs_that_overlap_or_last_all_day_are_not_counted_twice(floor, needs, spots):
    period = Period(floor)
    floor.unit.needs = [
        Need(n, time(start), time(end), role="RN").stored() for n, start, end in needs
    ]
    floor.unit.save()

    assert {part: period.left(TUE, part) for part in spots} == spots


def test_a_pick_has_the_hours_of_the_units_usual_shift(floor):
    floor.shift(floor.linh, this_week.WED, "07:00-19:30")
    period = Period(floor)
    period.employ(floor.maria, 0.9)

    assert period.pick(floor.maria, MON).spot.hours == floor.span(MON, "07:00-19:30")
    assert "1 of 6 shifts" in floor.browser(floor.maria).read("/signup/")


def test_another_shift_on_the_same_day_replaces_a_pick_only_if_it_can_be_had(floor, period):
    period.pick(floor.maria, MON, WED), period.pick(floor.denise, WED, part=Part.NIGHT)

    period.pick(floor.maria, MON, part=Part.NIGHT)
    with refused(Code.TAKEN):
        period.pick(floor.maria, WED, part=Part.NIGHT)

    assert [period.left(MON), period.left(MON, Part.NIGHT), period.left(WED)] == [2, 0, 1]


def test_the_rules_see_picks_shifts_and_time_off_on_every_unit(floor, period):
    maria, east = floor.maria, floor.other_unit
    floor.also_works_on(east, maria)
    add_need(by=OPERATOR, unit=east, need=Need(1, time(11), time(23), role="RN"))
    elsewhere = open_signup(by=OPERATOR, unit=east, first=FIRST, last=LAST)
    pick(by=maria, signup=elsewhere, day=SAT, part=Part.DAY)
    floor.shift(maria, SUN, "19:00-07:00", unit=east), take_off(floor, maria, THU, unit=east)
    period.pick(maria, TUE, part=Part.NIGHT)

    for day, code, cause in [
        (MON, Code.RULE, "24 h straight"),
        (WED, Code.RULE, "24 h straight"),
        (THU, Code.RULE, "time off"),
        (SAT, Code.OVERLAP, "5 East"),
        (SAT + DAY, Code.RULE, "8 h rest"),
    ]:
        with refused(code, naming=cause):
            period.pick(maria, day)
    assert "on another unit" in Scheduler(floor, floor.pat).type("D", maria, SAT)


def test_a_notice_does_not_stop_a_pick_and_neither_does_approval_for_every_swap(floor, period):
    floor.rules(review_all=True)

    picked = period.pick(floor.maria, MON, TUE, THU, FRI)

    assert [finding.rule for finding in picked.verdict.findings] == ["overtime"]


def test_an_orientee_cannot_pick(floor, period):
    set_orientation(by=floor.pat, member=floor.member(floor.linh), until=TUE)

    with refused(Code.RULE, naming="orientation"):
        period.pick(floor.linh, TUE)
    period.pick(floor.linh, WED)


def test_nobody_picks_beyond_their_fte_until_the_last_group_has_had_its_turn(floor):
    period = Period(floor, groups=2)
    (
        period.employ(floor.maria, 0.45),
        floor.shift(floor.maria, SUN),
        period.pick(floor.maria, TUE, THU),
    )

    for wait in 0, 3:
        floor.wait(days=wait)
        with refused(Code.LIMIT, naming=["FTE", "3", "Fri Mar 5 9a"]):
            period.pick(floor.maria, SAT)
    period.pick(floor.maria, THU, part=Part.NIGHT)
    floor.wait(days=1)

    period.pick(floor.maria, SAT)


def test_time_off_and_classes_lower_what_is_owed(floor):
    period = Period(floor, minimums=dict.fromkeys(Minimum, 3))
    period.employ(floor.maria, 0.9), take_off(floor, floor.maria, SUN, SAT)
    (
        floor.shift(floor.maria, MON + WEEK, kind="class"),
        floor.shift(floor.maria, LAST, kind="on call"),
    )
    period.pick(floor.maria, FRI + WEEK)

    page = floor.browser(floor.maria).read("/signup/")

    assert "1 of 2 shifts 0 of 2 weekend 1 of 2 Monday or Friday Tap" in page


def test_a_week_is_repeated_where_there_is_room(floor):
    period = Period(floor, days=1, last=LAST + WEEK)
    period.pick(floor.maria, MON, WED), period.pick(floor.denise, MON + WEEK)
    take_off(floor, floor.maria, WED + 2 * WEEK)

    picked, _, [full, off] = repeat_week(by=floor.maria, signup=period.signup, first=SUN)

    assert period.days_of(floor.maria) == [MON, WED, WED + WEEK, MON + 2 * WEEK]
    assert (picked, "full" in full, "time off" in off) == (2, True, True)


def test_lowering_a_need_removes_no_pick_and_shows_the_day_as_over(floor, period):
    period.pick(floor.maria, MON), period.pick(floor.denise, MON)

    period.need(1)

    assert "0/1short 2/1over" in floor.browser(floor.pat).read(f"/schedule/?from={FIRST}")
    period.give_up(floor.maria, MON)
    with refused(Code.TAKEN):
        period.pick(floor.maria, MON)


def test_time_off_leaving_and_a_merge_free_their_spots(floor, period):
    twin = floor.hire("L. Nguyen")
    period.pick(floor.maria, MON, TUE), period.pick(floor.denise, WED)
    period.pick(floor.linh, THU), period.pick(twin, THU, FRI)

    take_off(floor, floor.maria, MON)
    deactivate(by=floor.pat, member=floor.member(floor.denise))
    merge_people(by=floor.pat, kept=floor.linh, absorbed=twin)

    assert [period.left(day) for day in (MON, TUE, WED, THU, FRI)] == [2, 1, 2, 1, 1]
    assert (period.days_of(floor.maria), period.days_of(floor.linh)) == ([TUE], [THU, FRI])


def test_a_claim_warns_of_the_picks_that_it_rules_out_and_gives_them_up(floor, period):
    period.pick(floor.maria, MON, WED, THU), period.pick(floor.denise, WED)
    posting = floor.vacancy(TUE, "19:00-07:00")

    assert "Gives up the sign-up pick for Wed Mar 17." in floor.browser(floor.maria).read("/")
    assert "Gives up the sign-up pick" in floor.browser(floor.maria).read(
        f"/postings/{posting.pk}/parts/"
    )
    floor.claim(floor.maria, posting)

    assert (period.days_of(floor.maria), period.left(WED)) == ([MON, THU], 1)


def test_part_of_a_shift_does_not_count_as_one(floor):
    period = Period(floor, minimums={Minimum.WEEKEND: 2})
    period.employ(floor.maria, 0.9)
    floor.shift(floor.maria, SUN, "15:00-19:30"), floor.shift(floor.maria, SAT, "07:00-15:00")

    assert "1 of 6 shifts 1 of 2 weekend" in floor.browser(floor.maria).read("/signup/")


def test_a_floated_shift_counts_but_not_one_on_another_unit_of_their_own(floor, period):
    (
        floor.also_works_on(floor.other_unit, floor.denise),
        floor.shift(floor.denise, SAT, unit=floor.other_unit),
    )
    float_nurse(by=OPERATOR, shift=floor.shift(floor.maria, SAT), to=floor.other_unit)

    grid = floor.browser(floor.pat).read(f"/schedule/?from={FIRST}")

    assert "Maria Lopez 1 shift 1 wknd" in grid
    assert "Denise Carter 0 shifts 0 wknd" in grid


def test_an_upload_warns_of_the_sign_up_and_takes_the_place_of_an_identical_pick(floor, period):
    period.pick(floor.maria, MON, WED)

    plan = floor.publish(f"Name,{MON},{TUE}\nMaria Lopez,7a-7p,\nDenise Carter,,7a-7p")

    assert "the sign-up for Mar 14 to Mar 27" in plan.interview.warnings[-1]
    assert (period.days_of(floor.maria), period.left(MON)) == ([WED], 1)


def test_a_pick_is_still_a_pick_after_the_time_zone_is_corrected(floor, period):
    period.pick(floor.maria, MON)

    correct_time_zone(by=floor.pat, unit=floor.unit, zone="America/Denver")
    period.give_up(floor.maria, MON)

    assert not floor.unit.draft_shifts.exists()


def test_a_pick_is_not_a_shift(floor, period):
    floor.wait(minutes=1), floor.clear_texts()
    maria = floor.browser(floor.maria)

    page = maria.tap(f"/signup/{MON}/", {"part": "days"})

    assert "You picked Mon Mar 15 days." in page
    assert "confirmed" not in page.lower()
    assert "VEVENT" not in maria.get(f"/feed/{floor.maria.feed_token}/shifts.ics").text
    assert "It is not a shift until" in maria.read(f"/days/{MON}/")
    assert "No upcoming shifts" in maria.read("/mine/")
    assert "No shifts in these weeks" in floor.browser(floor.grace).read("/schedule/")
    assert (floor.roster(), floor.texts(floor.maria)) == ([], [])
