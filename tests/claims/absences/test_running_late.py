import pytest

from claims.floating.floats import float_nurse
from claims.staff.refusals import Code
from claims.swaps.absences.running_late import report_late
from claims.swaps.assignments import assign_shift
from claims.swaps.models import LateArrival
from tests.support.floor import FRI, TUE, WED
from tests.support.refusals import refused


def board(floor):
    return floor.browser(floor.grace).read("/board/")


def test_late_20_shows_on_the_board_tells_the_charge_nurse_and_changes_no_hours(floor, marias):
    roster = floor.roster()

    floor.reply(floor.maria, "Running 20 min late")

    assert floor.text(floor.maria) == (
        "4 West: Tue Mar 2 7a-7p: We told the charge nurse that you expect to arrive at 7:20a."
    )
    assert floor.text(floor.grace) == (
        "4 West: Maria Lopez is running late for Tue Mar 2 7a-7p (RN), and expects to arrive at "
        "7:20a."
    )
    assert "RN 1 of 1 7a–7p Maria Lopez late, due 7:20a" in board(floor)
    assert "Nothing needs you" in board(floor)
    assert floor.roster() == roster
    assert "late" not in floor.browser(floor.denise).read(f"/days/{TUE}/")
    assert "arrive" not in floor.browser(floor.denise).read(f"/shifts/{marias.pk}/")
    floor.wait_until(floor.at(TUE, "07:50"))
    assert "late, due" not in board(floor)


def test_a_repeat_tells_nobody_twice_and_a_new_time_replaces_the_old(floor, marias):
    maria, path = floor.browser(floor.maria), f"/shifts/{marias.pk}/late/"
    assert "expect to arrive at 7:20a" in maria.tap(path, {"minutes": 20})
    assert "already shows" in maria.tap(path, {"minutes": 20})
    assert len(floor.texts(floor.grace)) == 1

    maria.tap(path, {"minutes": 30}), maria.tap(path, {"minutes": 45})
    assert "7:45a" in floor.text(floor.grace)
    assert "late, due 7:45a" in board(floor)

    maria.tap(path, {"minutes": 0})
    assert "on time" in floor.text(floor.grace)
    assert "late, due" not in board(floor)


@pytest.mark.parametrize(("sent", "due"), [("07:10", "7:20a"), ("07:30", "7:50a")])
def test_minutes_that_have_already_passed_count_from_now(floor, marias, sent, due):
    floor.shift(floor.maria, WED)
    floor.set_clock(floor.at(TUE, sent))

    floor.reply(floor.maria, "LATE 20")

    assert f"late, due {due}" in board(floor)


@pytest.mark.parametrize("minutes", ["", "soon", "-5", "241", "1.5"])
def test_bad_minutes_get_a_plain_message(floor, marias, minutes):
    page = floor.browser(floor.maria).tap(f"/shifts/{marias.pk}/late/", {"minutes": minutes})

    assert "How late will you be?" in page
    assert any(
        says in page for says in ["Enter how", "whole number", "less than 0", "limit is 240"]
    )
    assert not LateArrival.objects.exists()


def test_nobody_is_late_for_on_call_or_past_the_end_or_for_anothers_shift(floor, marias):
    on_call, short = (
        floor.shift(floor.linh, TUE, kind="on call"),
        floor.shift(floor.denise, TUE, "07:00-09:00"),
    )
    with refused(Code.BAD_INPUT, naming="on call"):
        report_late(by=floor.linh, shift=on_call, minutes=10)
    with refused(Code.BAD_INPUT, naming="over by then"):
        report_late(by=floor.denise, shift=short, minutes=120)
    with refused(Code.CHANGED, naming="not your shift"):
        report_late(by=floor.denise, shift=marias, minutes=10)


def test_a_nurse_who_has_called_off_must_withdraw_that_first(floor, marias):
    floor.reply(floor.maria, "SICK"), floor.reply(floor.maria, "late 20")

    assert "withdraw that first" in floor.texts(floor.maria)[-1]
    assert "late 20" in board(floor)
    assert not LateArrival.objects.exists()


def test_a_text_with_no_shift_near_changes_nothing(floor, marias):
    floor.shift(floor.denise, FRI)

    floor.reply(floor.denise, "LATE 20")

    assert "no shift that is about to start" in floor.text(floor.denise)
    assert not LateArrival.objects.exists()


def test_a_charge_nurse_at_home_is_not_woken_and_the_nurse_is_told_to_phone(floor, marias):
    shift = floor.shift(floor.maria, FRI, "06:00-14:00")
    floor.set_clock(floor.at(FRI, "05:00"))

    reported = report_late(by=floor.maria, shift=shift, minutes=15)

    assert reported.says.endswith("no charge nurse can be texted now. Call (202) 555-0100.")
    floor.wait(hours=3)
    assert floor.texts(floor.grace) == floor.texts(floor.pat) == []


def test_it_follows_the_nurse_and_not_the_shift(floor, marias):
    report_late(by=floor.maria, shift=marias, minutes=20)
    report_late(by=floor.denise, shift=(denises := floor.shift(floor.denise, TUE)), minutes=30)

    float_nurse(by=floor.supervisor(), shift=marias, to=floor.other_unit)
    assign_shift(by=floor.grace, shift=denises, to=floor.linh)

    assert "late, due" not in board(floor)
    assert "Maria Lopez late, due 7:20a" in floor.browser(floor.outsider).read("/board/")
