"""What a charge nurse does to the schedule directly."""

from datetime import time

import pytest

from claims.staff.models import Event, Person
from claims.staff.refusals import Code
from claims.swaps import assignments
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.models import Posting
from claims.swaps.new_shifts import add_shift
from claims.swaps.people.leavers import deactivate, reinstate
from claims.swaps.postings import post_shift
from tests.support.floor import FRI, MON, NIGHT, SAT, THU, TUE, WED
from tests.support.refusals import refused
from tests.support.twilio import refuse


def retime(floor, shift, start, end, **options):
    assignments.retime_shift(
        by=floor.grace, shift=shift, day=WED, start=time(start), end=time(end), **options
    )


class TestASickCall:
    def test_it_makes_the_units_vacancy_and_offers_it_to_everyone_at_once(self, floor):
        nurses = [floor.hire(f"Nurse {number}", offers=True) for number in range(8)]
        floor.choose(floor.maria, wants_offers=True)

        record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))

        assert floor.roster() == ["Vacant: Wed Mar 3 7a – 7p"]
        assert all("Urgent: Open RN shift" in floor.text(nurse) for nurse in nurses)
        assert "You are not working that shift." in floor.text(floor.maria)

    def test_a_sick_call_and_its_reason_are_for_charge_nurses_only(self, floor):
        shift = floor.shift(floor.maria)
        floor.choose(floor.denise, wants_offers=True)

        record_sick_call(by=floor.grace, shift=shift, reason="Migraine")

        assert "Sick call. Migraine" in floor.browser(floor.grace).read(f"/shifts/{shift.pk}/")
        peer = floor.browser(floor.denise)
        seen = [peer.read("/"), peer.read(f"/shifts/{shift.pk}/"), floor.text(floor.denise)]
        assert not [text for text in seen if "Migraine" in text or "sick" in text.lower()]

    def test_the_call_list_is_ranked_and_has_those_who_could_stay_over(self, floor):
        floor.shift(floor.linh, MON)
        for day in (WED, THU, FRI):
            floor.shift(floor.denise, day)
        night = floor.shift(floor.maria, MON, NIGHT)
        record_sick_call(by=floor.grace, shift=night)

        page = floor.browser(floor.grace).get(f"/shifts/{night.pk}/").text

        calls, _, stay_overs = page.partition("could stay late")
        assert calls.index("Assign to Grace") < calls.index("Denise Carter")
        assert f'href="tel:{floor.denise.phone}"' in calls
        assert stay_overs.index("Linh Nguyễn") < stay_overs.index("Until 11p")

    @pytest.mark.parametrize(
        ("at", "never_came", "roster"),
        [
            ("07:40", False, ["Maria Lopez: Mon Mar 1 7a – 7:40a", "Vacant: Mon Mar 1 7:40a – 7p"]),
            ("15:10", True, ["Vacant: Mon Mar 1 7a – 7p"]),
            ("15:10", False, ["Maria Lopez: Mon Mar 1 7a – 3:10p", "Vacant: Mon Mar 1 3:10p – 7p"]),
            ("18:50", False, ["Maria Lopez: Mon Mar 1 7a – 6:50p", "Vacant: Mon Mar 1 6:50p – 7p"]),
        ],
    )
    def test_worked_hours_stay_with_the_nurse_who_worked_them(self, floor, at, never_came, roster):
        shift = floor.shift(floor.maria, MON)
        floor.set_clock(floor.at(MON, at))

        record_sick_call(by=floor.grace, shift=shift, never_came=never_came)

        assert floor.roster() == roster


class TestAssigning:
    def test_a_charge_nurse_cannot_skip_a_review_by_assigning_themselves(self, floor):
        floor.rules(review_all=True)
        posting = floor.post(floor.maria)

        with refused(Code.OWN_CHANGE):
            assignments.assign_shift(by=floor.grace, shift=posting.shift, to=floor.grace)

    def test_adding_a_shift_is_held_to_the_same_rules(self, floor):
        night = {"unit": floor.unit, "day": WED, "start": time(19), "end": time(7)}
        floor.shift(floor.grace)

        with refused(Code.OWN_CHANGE, naming="24 h"):
            add_shift(by=floor.grace, holder=floor.grace, reason="Snowed in", **night)
        with refused(Code.NEEDS_REASON, naming="24 h"):
            add_shift(by=floor.pat, holder=floor.grace, **night)
        add_shift(by=floor.pat, holder=floor.grace, reason="Snowed in", **night)

        assert Event.objects.get(kind="shift_added").private.endswith("Reason: Snowed in")

    def test_a_float_nurses_name_typed_again_is_the_same_person(self, floor):
        def assign(name, day):
            assignments.assign_shift(by=floor.grace, shift=floor.vacancy(day).shift, to=name)

        assign("Flo Float", WED)
        assign("Float, Flo", FRI)

        assert Person.objects.filter(name__contains="Flo").count() == 1
        shift = floor.vacancy(WED).shift
        with refused(Code.OVERLAP, naming="Wed Mar 3 7a – 7p"):
            assignments.assign_shift(by=floor.grace, shift=shift, to="flo float")
        with refused(Code.IN_USE, naming="Maria Lopez"):
            assignments.assign_shift(by=floor.grace, shift=shift, to="Maria Lopez")

    def test_the_charge_nurse_hears_when_someone_could_not_be_texted(self, floor):
        shift = floor.vacancy().shift
        assignments.assign_shift(by=floor.grace, shift=shift, to="Flo Float")

        page = floor.browser(floor.grace).tap(f"/shifts/{shift.pk}/cancel/")

        assert "Flo Float has no phone on file, and has not been told." in page

    def test_both_are_told_and_the_old_number_claims_nothing(self, floor):
        offered = floor.hire("Nora New", offers=True)
        posting = floor.post(floor.maria)

        assignments.assign_shift(by=floor.grace, shift=posting.shift, to=floor.denise)

        assert "Grace Kim put you on Wed Mar 3 7a-7p" in floor.text(floor.denise)
        assert "Grace Kim took you off Wed Mar 3 7a-7p" in floor.text(floor.maria)
        assert floor.texts(offered) == []
        with refused(Code.TAKEN):
            floor.claim(floor.linh, posting)
        assert floor.holder(posting) == floor.denise

    def test_a_pending_claim_ends_and_its_taker_is_told(self, floor):
        floor.rules(review_all=True)
        posting = floor.post(floor.maria)
        floor.claim(floor.linh, posting)

        assignments.assign_shift(by=floor.grace, shift=posting.shift, to=floor.denise)

        _pending, ended = floor.texts(floor.linh)
        assert "because the shift changed. You are not working that shift." in ended

    def test_a_float_nurse_needs_only_a_name(self, floor):
        shift, browser = floor.vacancy().shift, floor.browser(floor.grace)
        path = f"/shifts/{shift.pk}/assign/"

        browser.post(path, browser.form(path) | {"float_name": "Flo Float"})

        assert floor.roster() == ["Flo Float: Wed Mar 3 7a – 7p"]
        assert Person.objects.get(name="Flo Float").phone is None

    def test_a_rule_is_overridden_only_with_a_reason_which_is_recorded(self, floor):
        floor.shift(floor.denise, TUE, NIGHT)
        assignment = {"by": floor.grace, "shift": floor.vacancy().shift, "to": floor.denise}

        with refused(Code.NEEDS_REASON, naming="24 h"):
            assignments.assign_shift(**assignment)
        assignments.assign_shift(**assignment, reason="Snowed in")

        note = Event.objects.get(kind="assigned").private
        assert note == "Overrode: 24 h straight, Tue Mar 2 7p – Wed 7p. Reason: Snowed in"

    def test_no_reason_excuses_an_overlap_or_a_charge_nurses_own_overtime(self, floor):
        floor.shift(floor.denise, WED)
        floor.shift(floor.grace, TUE, NIGHT)
        shift = floor.vacancy().shift

        for person, code in [(floor.denise, Code.OVERLAP), (floor.grace, Code.OWN_CHANGE)]:
            with refused(code):
                assignments.assign_shift(by=floor.grace, shift=shift, to=person, reason="Snowed in")

    def test_a_nurse_or_another_units_charge_cannot(self, floor):
        shift = floor.shift(floor.maria)

        for person in [floor.denise, floor.outsider]:
            with refused(Code.NOT_YOURS):
                assignments.assign_shift(by=person, shift=shift, to=floor.denise)


def test_a_trade_made_in_the_corridor_is_recorded_whole(floor):
    shift, other = floor.shift(floor.maria, WED), floor.shift(floor.denise, FRI)
    browser, path = floor.browser(floor.grace), f"/shifts/{shift.pk}/exchange/"

    browser.post(path, browser.form(path) | {"other": f"{other.pk}:{other.state}"})

    assert (floor.holder(shift), floor.holder(other)) == (floor.denise, floor.maria)
    assert len(floor.texts(floor.maria)) == len(floor.texts(floor.denise)) == 2


class TestRetiming:
    def test_a_mistyped_year_is_refused(self, floor):
        shift, day = floor.shift(floor.maria), WED.replace(year=2072)

        with refused(Code.BAD_INPUT, naming="year"):
            assignments.retime_shift(
                by=floor.grace, shift=shift, day=day, start=time(7), end=time(19)
            )

    def test_the_nurse_is_told_if_it_closes_their_posting(self, floor):
        shift = floor.shift(floor.maria)
        post_shift(by=floor.maria, shift=shift, part=floor.span(WED, "15:00-19:00"))

        retime(floor, shift, 7, 15)

        assert floor.text(floor.maria).endswith("It is no longer posted.")

    def test_the_old_number_tells_its_winner_the_new_times(self, floor):
        posting = floor.post(floor.maria)
        floor.claim(floor.denise, posting)
        retime(floor, posting.shift, 11, 23)
        floor.clear_texts()

        floor.reply(floor.denise, f"TAKE {posting.number}")

        assert floor.text(floor.denise) == "4 West: Wed Mar 3 11a-11p: It's yours."

    def test_the_board_follows_and_the_holder_is_told(self, floor):
        retime(floor, floor.shift(floor.maria), 11, 23)

        assert "You now work Wed Mar 3 11a-11p." in floor.text(floor.maria)
        day = floor.browser(floor.grace).read(floor.url(f"days/{WED}/"))
        assert "1 of 1 11a–11p Maria Lopez" in day

    def test_a_claim_on_the_old_times_does_not_go_through(self, floor):
        posting = floor.post(floor.maria)

        retime(floor, posting.shift, 11, 23)

        assert "This shift has changed. Wed Mar 3 11a – 11p is open" in floor.browser(
            floor.denise
        ).tap(f"/postings/{posting.number}/claim/")
        floor.reply(floor.linh, f"TAKE {posting.number}")
        assert floor.holder(posting) == floor.maria
        assert Posting.with_trades.get(status="open").starts_at == floor.at(WED, "11:00")

    def test_an_overlap_is_refused_and_the_posting_stands(self, floor):
        posting = floor.post(floor.maria)
        floor.shift(floor.maria, WED, "21:00-23:00")

        with refused(Code.OVERLAP, naming="Wed Mar 3 9p – 11p"):
            retime(floor, posting.shift, 11, 23, reason="Asked")

        assert floor.status(posting) == "open"


class TestCancelling:
    def test_whoever_holds_it_now_is_told(self, floor):
        posting = floor.post(floor.maria)
        floor.claim(floor.denise, posting)
        floor.clear_texts()

        assignments.cancel_shift(by=floor.grace, shift=posting.shift)
        floor.wait(days=3)

        assert floor.text(floor.denise).endswith("Wed Mar 3 7a-7p shift. Do not come in.")
        assert floor.texts(floor.maria) == floor.roster() == []

    def test_if_that_text_fails_the_board_says_whom_to_call(self, floor):
        floor.twilio.will(refuse(21614))

        assignments.cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
        floor.work()

        board = floor.browser(floor.grace).get("/board/").text
        assert "Do not come in." in board
        assert f'href="tel:{floor.maria.phone}"' in board


class TestALeaver:
    def test_a_leavers_future_shifts_become_vacancies_and_their_history_stays(self, floor):
        floor.shift(floor.maria, MON)
        floor.claim(floor.maria, floor.post(floor.denise, WED))
        floor.post(floor.maria, SAT)

        deactivate(by=floor.grace, member=floor.member(floor.maria))

        assert floor.roster() == [
            "Maria Lopez: Mon Mar 1 7a – 7p",
            "Vacant: Wed Mar 3 7a – 7p",
            "Vacant: Sat Mar 6 7a – 7p",
        ]
        assert [posted.giver for posted in Posting.with_trades.live()] == [None, None]
        assert "Maria Lopez took" in floor.browser(floor.grace).read(floor.url("history/"))

    def test_a_leavers_sessions_and_replies_stop_working_even_if_they_return(self, floor):
        browser, posting = floor.browser(floor.maria), floor.post(floor.denise)

        deactivate(by=floor.grace, member=floor.member(floor.maria))
        floor.reply(floor.maria, f"TAKE {posting.number}")
        reinstate(by=floor.grace, member=floor.member(floor.maria))

        assert (floor.status(posting), floor.texts(floor.maria)) == ("open", [])
        assert browser.get("/").status_code == 302

    def test_a_leavers_pending_claim_ends_and_the_posting_opens_again(self, floor):
        floor.rules(review_all=True)
        posting = floor.post(floor.denise)
        floor.claim(floor.maria, posting)

        deactivate(by=floor.grace, member=floor.member(floor.maria))

        assert floor.status(posting) == "open"
        _pending, ended = floor.texts(floor.denise)
        assert "You still work that shift." in ended

    def test_a_leavers_other_unit_is_unaffected(self, floor):
        floor.also_works_on(floor.other_unit, floor.maria)
        elsewhere, browser = (
            floor.shift(floor.maria, unit=floor.other_unit),
            floor.browser(floor.maria),
        )
        floor.post(floor.denise, FRI)

        deactivate(by=floor.grace, member=floor.member(floor.maria))

        assert floor.holder(elsewhere) == floor.maria
        assert "Denise" not in browser.read("/")

    def test_a_charge_nurse_hears_no_more_of_a_vacancy_that_they_posted(self, floor):
        floor.also_works_on(floor.other_unit, floor.grace)
        vacancy = floor.vacancy()
        deactivate(by=floor.pat, member=floor.member(floor.grace))

        floor.wait_until(floor.at(TUE, "12:00"))
        floor.claim(floor.denise, vacancy)

        assert floor.texts(floor.grace) == []
