"""Whoever is on call is asked first, at any hour, and is called in with one tap."""

import re
from datetime import time

import pytest

from claims.floating.call_ins import call_in
from claims.floating.low_census import send_home
from claims.records.to_enter import still_to_enter
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift, retime_shift
from claims.swaps.new_shifts import add_shift
from claims.swaps.postings import post_shift
from claims.swaps.trades.actions import propose_trade
from claims.undoing.actions import UndoPlan
from notifications.database import database_now
from tests.support.floor import FRI, MON, NIGHT, SAT, TUE, WED
from tests.support.refusals import refused


@pytest.fixture
def on_call(floor):
    """It is 4:30 on Tuesday morning. Maria, who has turned off offers, is on call for the day."""
    floor.set_clock(floor.at(TUE, "04:30"))
    return floor.shift(floor.maria, TUE, kind="on call")


@pytest.fixture
def posting(floor, on_call):
    floor.choose(floor.linh, wants_offers=True)
    return record_sick_call(by=floor.grace, shift=floor.shift(floor.denise, TUE))


def test_the_nurse_on_call_is_texted_at_night_and_can_take_the_shift_by_reply(floor, posting):
    assert f"TAKE {posting.number}" in floor.text(floor.maria)
    assert floor.texts(floor.linh) == []

    floor.reply(floor.maria, f"TAKE {posting.number}")

    assert "Confirmed. You work Tue Mar 2 7a-7p (RN)." in floor.text(floor.maria)
    assert floor.roster() == ["Maria Lopez: Tue Mar 2 7a – 7p"]


def test_undoing_that_claim_puts_the_nurse_back_on_call(floor, posting):
    floor.claim(floor.maria, posting)
    floor.clear_texts()

    floor.undo(floor.maria, posting)

    assert floor.roster() == [
        "Maria Lopez: Tue Mar 2 7a – 7p (on call)",
        "Vacant: Tue Mar 2 7a – 7p",
    ]
    assert "on call" in floor.texts(floor.maria)[0]


def test_one_tap_on_the_call_list_fills_the_open_shift_once_and_can_be_undone(
    floor, on_call, posting
):
    grace, path, before = (
        floor.browser(floor.grace),
        f"/shifts/{on_call.pk}/call-in/",
        floor.roster(),
    )
    assert "to assign. Maria Lopez On call" in grace.read(f"/shifts/{posting.shift_id}/")
    forms = [grace.form(f"/shifts/{posting.shift_id}/", path) for _ in range(2)]
    floor.clear_texts()

    assert "Maria Lopez is called in for Tue Mar 2 7a – 7p." in grace.tap(path, forms[0])
    assert "Maria Lopez has already been called in." in grace.tap(path, forms[1])

    assert floor.roster() == ["Maria Lopez: Tue Mar 2 7a – 7p"]
    assert floor.status(posting) == "filled"
    assert "Grace Kim called you in. You work Tue Mar 2 7a-7p." in floor.text(floor.maria)
    floor.undo_change(floor.last_change("called_in"))
    assert (floor.roster(), floor.status(posting)) == (before, "open")
    assert "You are on call Tue Mar 2 7a-7p" in floor.texts(floor.maria)[-2]


def test_no_undo_puts_a_nurse_back_on_call_who_has_since_called_in_sick(floor, on_call, posting):
    call_in(by=floor.grace, shift=on_call)
    record_sick_call(by=floor.grace, shift=floor.maria.shifts.standing().get())

    plan = UndoPlan(floor.last_change("called_in"), database_now())

    assert plan.says == []


def test_the_nurse_stays_on_call_for_the_hours_that_are_not_needed(floor, on_call):
    floor.vacancy(TUE, "11:00-15:00")

    call_in(by=floor.grace, shift=on_call)

    assert floor.roster() == [
        "Maria Lopez: Tue Mar 2 7a – 11a (on call)",
        "Maria Lopez: Tue Mar 2 11a – 3p",
        "Maria Lopez: Tue Mar 2 3p – 7p (on call)",
    ]


def test_with_no_open_shift_the_nurse_works_the_hours_that_are_left(floor, on_call):
    floor.set_clock(floor.at(TUE, "13:00"))

    call_in(by=floor.grace, shift=on_call)

    assert floor.roster() == [
        "Maria Lopez: Tue Mar 2 7a – 1p (on call)",
        "Maria Lopez: Tue Mar 2 1p – 7p",
    ]
    additions = {line.kind for found in still_to_enter(floor.unit) for line in found.additions}
    assert additions == {"floor", "on call"}
    assert "Tue Mar 2 7a – 1p On call" in floor.browser(floor.grace).read(floor.url("to-enter/"))


def test_calling_in_runs_the_rest_rules(floor, on_call, posting):
    floor.shift(floor.maria, MON, "15:00-03:00")

    with refused(Code.NEEDS_REASON, naming="4 h rest"):
        call_in(by=floor.grace, shift=on_call)

    call_in(by=floor.grace, shift=on_call, reason="Nobody else can come.")
    assert floor.holder(posting) == floor.maria


def test_going_back_on_call_is_never_short_rest(floor, on_call):
    floor.shift(floor.maria, TUE, "05:00-07:00"), floor.shift(floor.maria, TUE, "19:00-21:00")
    floor.rules(rest_hours=13)
    call_in(by=floor.grace, shift=on_call, reason="Blizzard.")

    floor.undo_change()

    assert "Maria Lopez: Tue Mar 2 7a – 7p (on call)" in floor.roster()


def test_a_posted_on_call_shift_stays_on_call_and_never_reads_as_a_summons(floor):
    floor.choose(floor.denise, wants_offers=True)
    posting = post_shift(by=floor.maria, shift=floor.shift(floor.maria, WED, NIGHT, kind="on call"))
    floor.wait(minutes=5)
    assert "on-call" in floor.text(floor.denise)
    assert "RN on-call" in floor.browser(floor.denise).read("/")

    floor.claim(floor.denise, posting)

    assert "Confirmed. You are on call Wed Mar 3 7p-Thu 7a (RN)" in floor.text(floor.denise)
    assert floor.roster() == ["Denise Carter: Wed Mar 3 7p – Thu 7a (on call)"]


def test_on_call_is_traded_only_for_on_call(floor):
    mine, theirs = floor.shift(floor.maria, kind="on call"), floor.shift(floor.denise, FRI)

    with refused(Code.RULE, naming="on-call"):
        propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)


def test_covering_a_coworker_while_on_call_needs_approval_since_the_backup_is_lost(floor):
    floor.shift(floor.maria, kind="on call")

    assert floor.claim(floor.maria, floor.post(floor.denise)).status == "pending"
    assert "Replaces being on call" in floor.browser(floor.grace).read(floor.url("board/"))


def test_being_on_call_for_another_unit_rules_out_the_same_hours_here(floor):
    floor.also_works_on(floor.other_unit, floor.maria)
    floor.shift(floor.maria, kind="on call", unit=floor.other_unit)
    posting = floor.vacancy()

    with refused(Code.OVERLAP, naming="on call"):
        floor.claim(floor.maria, posting)


def test_an_old_page_does_not_call_someone_in_for_a_shift_that_was_filled(floor, on_call, posting):
    grace, path = floor.browser(floor.grace), f"/shifts/{on_call.pk}/call-in/"
    form = grace.form(f"/shifts/{on_call.pk}/", path)
    floor.claim(floor.linh, posting)

    assert "no longer open, so nobody was called in" in grace.tap(path, form)
    assert "Call in as an extra RN" in grace.read(f"/shifts/{on_call.pk}/")


def test_no_text_about_on_call_hours_says_that_the_nurse_works(floor):
    shift, hours = floor.shift(floor.maria, kind="on call"), {"start": time(9), "end": time(19)}
    retime_shift(by=floor.grace, shift=shift, day=WED, **hours)
    add_shift(by=floor.grace, unit=floor.unit, holder=floor.maria, day=SAT, kind="on call", **hours)
    floor.wait(hours=1)
    shift.refresh_from_db()
    assign_shift(by=floor.grace, shift=shift, to=floor.denise, part=floor.span(WED, "15:00-19:00"))

    texts = floor.texts(floor.maria) + floor.texts(floor.denise)

    assert len(texts) == 4
    for text in texts:
        assert re.search("You are (now |still )?on call", text)
        assert not re.search("You (now |still )?work|your shift", text)


class TestAfterLowCensus:
    @pytest.fixture
    def on_call(self, floor):
        """Maria was put on call at 2a, in the middle of Monday night."""
        floor.fill(low_census=True)
        shift = floor.shift(floor.maria, MON, NIGHT)
        floor.set_clock(floor.at(TUE, "02:00"))
        send_home(by=floor.grace, shift=shift, on_call=True)
        floor.clear_texts()
        return floor.maria.shifts.get(kind="on call")

    def test_the_nurse_is_texted_and_called_in_for_only_the_open_hours(self, floor, on_call):
        floor.vacancy(TUE, "04:00-06:00")
        assert "You are on call, and are asked first." in floor.text(floor.maria)

        assert call_in(by=floor.grace, shift=on_call) == [floor.span(TUE, "04:00-06:00")]

        assert floor.roster()[-1] == "Maria Lopez: Tue Mar 2 6a – 7a (on call)"

    def test_with_nothing_open_the_nurse_gets_their_own_shift_back(self, floor, on_call):
        call_in(by=floor.grace, shift=on_call)

        assert floor.roster() == ["Maria Lopez: Mon Mar 1 7p – Tue 7a"]

    def test_the_board_does_not_offer_to_bring_back_a_nurse_who_is_sick(self, floor, on_call):
        grace = floor.browser(floor.grace)
        assert "Maria Lopez Put on call, Tue Mar 2 2a – 7a Bring" in grace.read("/board/")

        record_sick_call(by=floor.grace, shift=on_call)

        assert "Bring back in" not in grace.read("/board/")

    def test_a_coworker_is_not_told_why_the_nurse_is_off(self, floor, on_call):
        path = f"/shifts/{floor.unit.away.get().shift_id}/"

        for reader, is_told in [(floor.maria, True), (floor.grace, True), (floor.denise, False)]:
            page = floor.browser(reader).read(path)
            assert ("for low census" in page, "sent home" in page) == (is_told, is_told)
