"""A period is published on its own, and each nurse hears once what became of their picks."""

from collections import Counter

from claims.planning.grid.sketch import WEEK
from claims.planning.plan import OFFER_OPEN
from claims.records.placement import Part
from claims.roster.models import Pick
from claims.signup.picking import repeat_week
from claims.signup.publishing import publish_signup
from claims.staff.refusals import Code
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.swaps.models import Posting
from notifications.channels.sms.gsm import segments_in
from tests.claims.signup.test_opening import command
from tests.support import floor as this_week
from tests.support.refusals import refused
from tests.support.scheduler import Scheduler
from tests.support.signups import FRI, MON, SAT, SUN, THU, TUE, WED, Period


def publish(period, **answers):
    period.floor.wait(minutes=1), period.floor.clear_texts()
    return publish_signup(by=period.floor.pat, signup=period.signup, answers=answers)


def test_one_text_says_which_picks_moved_and_each_move_is_counted(floor, period):
    pat = Scheduler(floor, floor.pat)
    (
        period.pick(floor.maria, MON, WED, FRI),
        period.pick(floor.denise, MON),
        period.pick(floor.linh, SAT),
    )
    period.close()
    pat.drag(floor.maria, MON, floor.maria, TUE), pat.type("N", floor.maria, FRI)
    pat.type("-", floor.linh, SAT)
    pat.type("-", floor.denise, MON), pat.type("D", floor.denise, MON)

    publish(period)

    out = "4 West: The Mar 14 to Mar 27 schedule is out. You have"
    assert floor.text(floor.maria).startswith(
        f"{out} 3 shifts. Picks moved or removed: Mar 15, Mar 19. "
        "Added: Tue Mar 16 7a-7p; Fri Mar 19 7p-Sat 7a. See "
    )
    assert floor.text(floor.linh).startswith(f"{out} no shifts. Pick moved or removed: Mar 20. See")
    assert floor.text(floor.denise).startswith(f"{out} 1 shift. You got all your picks. See ")
    assert floor.texts(floor.grace) == []
    moved = Counter(pick.person for pick in Pick.objects.filter(is_moved=True))
    assert moved == {floor.maria: 2, floor.linh: 1}
    assert "Your pick for Sat Mar 20 was moved" in floor.browser(floor.linh).read("/signup/")
    assert not floor.unit.draft_shifts.exists()
    with refused(Code.ALREADY_DONE):
        publish_signup(by=floor.pat, signup=period.signup, answers={})


def test_the_text_counts_shifts_as_the_tallies_do_but_never_says_none_for_some(floor, period):
    pat = Scheduler(floor, floor.pat)
    period.pick(floor.maria, MON), period.pick(floor.denise, MON), period.close()
    floor.shift(floor.maria, WED, "07:00-11:00"), floor.shift(floor.maria, FRI, kind="class")
    pat.move(floor.denise, MON, hours="07:00-11:00")

    publish(period)

    assert "You have 1 shift." in floor.text(floor.maria)
    assert "You have 1 shift." in floor.text(floor.denise)


def test_a_text_about_many_moves_counts_those_that_do_not_fit(floor):
    period = Period(floor, last=SAT + 11 * WEEK)
    (
        period.pick(floor.maria, MON, WED, FRI),
        repeat_week(by=floor.maria, signup=period.signup, first=SUN),
    )
    period.close(), floor.unit.draft_shifts.all().delete()

    publish(period)

    text = floor.text(floor.maria)
    assert segments_in(text) == 2
    assert f"and {36 - text.count(',') - 1} more." in text
    assert "Fri Jun 4 were moved" in floor.browser(floor.maria).read(text.rpartition(" ")[2])


def test_a_pick_cannot_be_edited_or_published_while_sign_up_is_open(floor, period):
    pat = Scheduler(floor, floor.pat)
    (
        period.pick(floor.maria, MON),
        pat.type("D", floor.linh, MON),
        pat.type("D", floor.linh, this_week.WED),
    )

    assert "once sign-up closes" in pat.type("-", floor.maria, MON)
    with refused(Code.TIED_UP):
        publish_signup(by=floor.pat, signup=period.signup, answers={})
    pat.publish(), pat.browser.post(floor.url("schedule/discard/"))

    assert floor.roster() == ["Linh Nguyễn: Wed Mar 3 7a – 7p"]
    assert period.days_of(floor.maria) == period.days_of(floor.linh) == [MON]


def test_a_nurse_sees_their_picks_and_no_balancing_until_it_is_published(floor, period):
    pat, maria = Scheduler(floor, floor.pat), floor.browser(floor.maria)
    period.pick(floor.maria, MON), period.close()
    before = maria.read("/signup/")

    pat.drag(floor.maria, MON, floor.maria, TUE), pat.type("N", floor.maria, THU)

    assert maria.read("/signup/") == before
    assert "Monday Mar 15 7a picked" in before


def test_publishing_a_period_leaves_the_rest_of_the_draft(floor, period):
    Scheduler(floor, floor.pat).type("D", floor.linh, this_week.WED), period.close()

    assert publish(period).plan.changes_nothing
    assert period.days_of(floor.linh) == [this_week.WED]


def test_one_checkbox_posts_every_gap_once_with_the_units_usual_hours(floor):
    floor.shift(floor.linh, this_week.WED, "07:00-19:30")
    period = Period(floor, last=MON)
    period.need(1, role="", qualification="Charge", weekdays=(SUN.weekday(),))
    floor.qualify(floor.grace, "Charge"), floor.vacancy(MON, "19:00-07:00")
    (
        period.pick(floor.maria, SUN, MON),
        period.pick(floor.linh, SUN, part=Part.NIGHT),
        period.close(),
    )

    assert publish(period, **{OFFER_OPEN: "on"}).posted == 2

    posted = [
        (posting.shift.workday, posting.shift.requires)
        for posting in Posting.objects.order_by("pk")
    ]
    assert posted == [(MON, []), (SUN, ["Charge"]), (MON, [])]
    assert Posting.objects.latest("pk").ends_at == floor.at(MON, "19:30")


def test_a_shift_given_since_stays_when_a_command_publishes_and_the_pick_moves(floor, period):
    period.pick(floor.maria, MON, WED)
    assign_shift(
        by=floor.grace, shift=floor.shift(floor.denise, MON, "11:00-23:00"), to=floor.maria
    )

    assert "Picks moved: 1." in command("close_signup", "--publish")

    assert floor.roster() == [
        "Maria Lopez: Mon Mar 15 11a – 11p",
        "Maria Lopez: Wed Mar 17 7a – 7p",
    ]
    floor.wait(minutes=1)
    assert "removed: Mar 15." in floor.texts(floor.maria)[-1]


def test_a_change_after_publishing_is_no_move(floor, period):
    period.pick(floor.maria, MON), period.close(), publish(period)

    cancel_shift(by=floor.grace, shift=floor.maria.shifts.get())

    assert "1 moved" not in floor.browser(floor.pat).read(f"/schedule/?from={SUN}")
