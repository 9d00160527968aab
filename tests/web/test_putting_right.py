"""A tap acts on what was shown, worked hours stay worked, and mistakes can be put right."""

import re

import pytest

from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.claims import WAS_DENIED
from claims.swaps.postings import post_shift
from tests.support import promises
from tests.support.floor import FRI, MON, NIGHT, SAT, THU, TUE, WED, forms_on


@pytest.fixture
def grace(floor):
    return floor.browser(floor.grace)


def tap(browser, page, action, **typed):
    return browser.tap(action or page, browser.form(page, action) | typed)


class TestATapActsOnWhatWasShown:
    @pytest.mark.parametrize("part", [None, "07:00-11:00"])
    def test_assign_from_an_old_call_list_takes_nothing_from_the_winner(self, floor, grace, part):
        posting = floor.vacancy()
        path = f"/shifts/{posting.shift_id}/"
        old_form = grace.form(path, f"{path}assign/")
        floor.claim(floor.denise, posting, part=part and floor.span(WED, part))

        page = grace.tap(f"{path}assign/", old_form)

        assert CHANGED_MEANWHILE in page
        assert set(floor.unit.shifts.values_list("holder", flat=True)) <= {floor.denise.pk, None}

    def test_a_refused_form_once_redrawn_goes_through(self, floor, grace):
        posting = floor.vacancy()
        path = f"/shifts/{posting.shift_id}/assign/"
        form = grace.form(path) | {"to": floor.linh.pk}
        floor.claim(floor.denise, posting)

        redrawn = grace.post(path, form).text
        assert CHANGED_MEANWHILE in redrawn
        grace.post(path, forms_on(redrawn)[""] | {"to": floor.linh.pk})

        assert floor.holder(posting) == floor.linh

    def test_a_flag_that_needs_a_reason_shows_before_the_form_is_sent(self, floor, grace):
        floor.shift(floor.denise, TUE, NIGHT)
        path = f"/shifts/{floor.shift(floor.maria).pk}/assign/"

        assert "Denise Carter · needs an override" in grace.read(path)
        assert "Give a reason below" in grace.read(f"{path}?to={floor.denise.pk}")

    def test_a_checked_card_keeps_its_place_and_can_be_undone(self, floor, grace):
        first, second = floor.post(floor.maria, WED), floor.post(floor.maria, FRI)
        floor.claim(floor.denise, first), floor.claim(floor.denise, second)
        path, action = floor.url("to-enter/"), floor.url(f"to-enter/{first.shift_id}/")
        before = grace.read(path)

        page = tap(grace, path, action)

        assert re.search("Wed Mar 3 7a – 7p .*Undo Entered .* Fri Mar 5 .* Mark as entered", page)
        assert tap(grace, path, f"{action}undo/").replace("Saved. ", "") == before


class TestWorkedHours:
    """It is 9a, and Maria came on at 7a."""

    MORNING = "Maria Lopez: Mon Mar 1 7a – 9a"

    @pytest.fixture
    def path(self, floor):
        return f"/shifts/{floor.shift(floor.maria, MON).pk}/"

    def test_canceling_leaves_the_morning(self, floor, grace, path):
        tap(grace, path, f"{path}cancel/")
        assert floor.roster() == [self.MORNING]

    def test_unless_none_of_it_was_worked(self, floor, grace, path):
        tap(grace, path, f"{path}cancel/", never_worked="on")
        assert floor.roster() == []

    def test_reassigning_moves_only_what_is_left(self, floor, grace, path):
        tap(grace, f"{path}assign/", "", to=floor.denise.pk)
        assert floor.roster() == [self.MORNING, "Denise Carter: Mon Mar 1 9a – 7p"]

    def test_it_can_be_ended_at_an_hour_just_past(self, floor, grace, path):
        tap(grace, f"{path}retime/", "", day=MON, start="07:00", end="08:30")
        assert floor.roster() == ["Maria Lopez: Mon Mar 1 7a – 8:30a"]
        assert "You now work Mon Mar 1 7a-8:30a" in floor.text(floor.maria)

    def test_its_start_moves_only_as_a_correction(self, floor, grace, path):
        later = {"day": MON, "start": "08:00", "end": "19:00"}
        assert "hours in the past" in tap(grace, f"{path}retime/", "", **later)
        assert "This corrects the record." in tap(grace, f"{path}retime/", "", corrects=1, **later)
        assert floor.roster() == ["Maria Lopez: Mon Mar 1 8a – 7p"]

    def test_who_worked_a_shift_that_is_over_can_be_corrected(self, floor, grace, path):
        floor.wait_until(floor.at(TUE, "09:00"))
        tap(grace, f"{path}assign/", "", to=floor.denise.pk, corrects="on")
        assert floor.roster() == ["Denise Carter: Mon Mar 1 7a – 7p"]
        assert floor.texts(floor.denise) == []


class TestMistakes:
    @pytest.mark.parametrize("day", [MON, WED])
    def test_one_tap_reverses_a_sick_call_and_its_leave_day(self, floor, grace, day):
        path = f"/shifts/{floor.shift(floor.maria, day).pk}/"
        before = floor.roster()
        tap(grace, path, f"{path}sick/")

        assert "Undone. Maria Lopez works" in tap(grace, path, floor.undo_path())

        assert (floor.roster(), floor.maria.leave.count()) == (before, 0)
        assert not floor.unit.postings.live().exists()
        assert "after all" in floor.texts(floor.maria)[-1]

    def test_a_mistyped_shift_can_be_corrected_and_stays_posted(self, floor):
        maria = floor.browser(floor.maria)
        maria.post("/shifts/new/", {"day": WED, "start": "07:00", "end": "19:00"})
        path = f"/shifts/{floor.unit.shifts.get().pk}/correct/"

        tap(maria, path, "", day=THU, start="07:00", end="19:00")

        assert "Claim Thu Mar 4 7a – 7p" in floor.browser(floor.denise).read("/")

    @pytest.mark.parametrize(("end", "lasts"), [("07:00", "24 hours"), ("07:01", "1 minute")])
    def test_an_odd_length_is_queried_first(self, floor, end, lasts):
        maria, typed = floor.browser(floor.maria), {"day": WED, "start": "07:00", "end": end}

        queried = maria.post("/shifts/new/", typed).text
        assert (f"That shift would last {lasts}." in queried, floor.roster()) == (True, [])
        maria.post("/shifts/new/", typed | {re.search('name="(sure[^"]*)', queried)[1]: "on"})

        assert len(floor.roster()) == 1

    def test_a_denial_gives_its_reason_and_the_claim_cannot_come_straight_back(self, floor, grace):
        floor.rules(overtime="review", overtime_after_hours=8)
        posting = floor.post(floor.maria)
        number = floor.claim(floor.denise, posting).request_number

        grace.post(floor.url(f"requests/{number}/deny/"), {"reason": "Too long a day"})

        assert "Too long a day" in floor.texts(floor.denise)[-1]
        assert "Claim Wed" not in floor.browser(floor.denise).read("/")
        floor.reply(floor.denise, f"TAKE {posting.number}")
        assert WAS_DENIED in floor.text(floor.denise)

    def test_someone_brought_back_is_offered_what_is_still_vacant(self, floor, grace):
        taken, _ = floor.shift(floor.maria, WED), floor.shift(floor.maria, SAT)
        path = floor.url(f"staff/{floor.member(floor.maria).pk}/")
        grace.post(f"{path}deactivate/")
        floor.claim(floor.denise, taken.postings.get())

        assert "still open Sat Mar 6 7a – 7p Give it back" in grace.tap(f"{path}reinstate/")
        tap(grace, path, floor.undo_path(floor.last_change("vacated")))

        assert floor.roster() == [
            "Denise Carter: Wed Mar 3 7a – 7p",
            "Maria Lopez: Sat Mar 6 7a – 7p",
        ]

    def test_time_off_over_shifts_offers_to_vacate_them(self, floor, grace):
        post_shift(by=floor.maria, shift=floor.shift(floor.maria, WED))
        floor.shift(floor.maria, SAT)
        path = floor.url(f"staff/{floor.member(floor.maria).pk}/")

        page = grace.tap(f"{path}leave/", {"first": WED, "last": THU, "on_leave": "on"})
        assert "Has time off, but is still scheduled" in page
        tap(grace, path, f"{path}vacate/")

        assert floor.roster() == ["Vacant: Wed Mar 3 7a – 7p", "Maria Lopez: Sat Mar 6 7a – 7p"]


def test_an_old_undo_gives_back_no_other_hours_than_it_showed(floor):
    posting, denise = floor.post(floor.maria), floor.browser(floor.denise)
    undo = f"/postings/{posting.number}/undo/"
    floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-09:00"))
    old_page = denise.form("/", undo)
    floor.undo(floor.denise, posting)
    floor.claim(floor.denise, posting)

    assert "Your claim just changed" in denise.tap(undo, old_page)
    assert floor.roster() == ["Denise Carter: Wed Mar 3 7a – 7p"]


def test_a_denial_and_its_reason_stay_on_the_takers_page(floor):
    floor.rules(review_all=True)
    claim = floor.claim(floor.denise, floor.post(floor.maria))

    deny = floor.url(f"requests/{claim.request_number}/deny/")
    floor.browser(floor.grace).tap(deny, {"reason": "Too many this week."})

    told = "Not approved Your claim on Wed Mar 3 7a – 7p Too many this week."
    assert told in floor.browser(floor.denise).read("/mine/")
    assert "Too many" not in floor.browser(floor.maria).read(f"/shifts/{claim.posting.shift_id}/")


def test_many_shifts_that_are_given_back_make_one_text(floor):
    for day in (TUE, WED, THU):
        floor.shift(floor.maria, day)
    grace, page = floor.browser(floor.grace), floor.url(f"staff/{floor.member(floor.maria).pk}/")
    grace.tap(f"{page}deactivate/"), grace.tap(f"{page}reinstate/")

    tap(grace, page, floor.undo_path())

    assert "You now work Tue Mar 2 7a-7p; Wed Mar 3 7a-7p; Thu Mar 4 7a-7p." in floor.text(
        floor.maria
    )


@pytest.mark.parametrize(("end", "says"), [("23:00", "16 h straight"), ("18:00", "")])
def test_a_form_says_what_the_rules_would_flag_and_changes_nothing(floor, end, says):
    shift, grace = floor.shift(floor.maria), floor.browser(floor.grace)
    hours, before = {"day": WED, "start": "07:00", "end": end}, promises.everything()

    for path, holder in [
        (f"/shifts/{shift.pk}/retime/", ""),
        (floor.url("shifts/new/"), floor.linh.pk),
    ]:
        flags = grace.tap(path, hours | {"holder": holder}, headers={"HX-Request": "true"})
        assert says in flags
        assert ("give a reason" in flags) == bool(says)
    assert promises.everything() == before


def test_on_a_large_unit_a_recorded_trade_first_asks_with_whom(floor, monkeypatch):
    monkeypatch.setattr("shiftswap.web.board.shift_changes.MOST_TO_CHOOSE_FROM", 1)
    marias, denises = floor.shift(floor.maria, WED), floor.shift(floor.denise, THU)
    floor.shift(floor.linh, THU)
    grace, path = floor.browser(floor.grace), f"/shifts/{marias.pk}/exchange/"

    assert "Trade with Choose…Denise CarterLinh Nguyễn Show" in grace.read(path)
    path += f"?with={floor.denise.pk}"
    assert "Linh" not in grace.read(path)
    grace.tap(path, {"seen": marias.state, "other": f"{denises.pk}:{denises.state}"})

    assert (floor.holder(marias), floor.holder(denises)) == (floor.denise, floor.maria)
