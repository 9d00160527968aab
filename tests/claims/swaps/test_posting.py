from datetime import date, time, timedelta

import pytest

from claims.roster.models import Shift
from claims.staff.refusals import Code
from claims.swaps.assignments import cancel_shift
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.models import Posting
from claims.swaps.postings import post_shift, post_unlisted_shift, withdraw_posting
from notifications.models import QueuedJob
from tests.support.floor import FRI, MON, NIGHT, THU, WED
from tests.support.refusals import refused

THURSDAY_NIGHT = {"day": "2027-03-04", "start": "19:00", "end": "07:00"}


def test_a_posted_shift_still_belongs_to_its_nurse(floor):
    shift = floor.shift(floor.maria)
    browser = floor.browser(floor.maria)

    browser.tap(f"/shifts/{shift.pk}/post/", {"note": "Dentist"})

    assert floor.holder(shift) == floor.maria
    assert "Posted. Still yours until someone takes it." in browser.read("/mine/")
    assert "Dentist" in floor.browser(floor.denise).read("/")


def test_posting_twice_leaves_one_live_posting(floor):
    posting = floor.post(floor.maria)

    with refused(Code.ALREADY_DONE):
        post_shift(by=floor.maria, shift=posting.shift)
    assert Posting.with_trades.count() == 1


def test_a_shift_that_has_begun_cannot_be_posted(floor):
    shift = floor.shift(floor.maria, MON)

    with refused(Code.TOO_LATE, saying="has started"):
        post_shift(by=floor.maria, shift=shift)


def test_a_note_that_is_too_long_is_refused_by_name(floor):
    shift = floor.shift(floor.maria)

    with refused(Code.BAD_INPUT, naming="200"):
        post_shift(by=floor.maria, shift=shift, note="x" * 201)


def test_a_note_stays_text(floor):
    floor.post(floor.maria, note='<script>alert("hi")</script>\x00')

    page = floor.browser(floor.denise).get("/").text

    assert "&lt;script&gt;alert(&quot;hi&quot;)&lt;/script&gt;" in page


def test_a_taken_shift_can_be_posted_again_under_a_new_number(floor):
    first = floor.post(floor.maria)
    floor.claim(floor.denise, first)

    second = post_shift(by=floor.denise, shift=first.shift)

    with refused(Code.TAKEN):
        floor.claim(floor.linh, first)
    floor.claim(floor.linh, second)
    assert floor.holder(second) == floor.linh


def test_a_charge_nurse_posts_for_a_nurse_and_the_history_names_both(floor):
    shift = floor.shift(floor.maria)

    page = floor.browser(floor.grace).tap(f"/shifts/{shift.pk}/post/")

    assert "Grace Kim posted Wed Mar 3 7a – 7p (RN) for Maria Lopez." in page
    assert "Grace Kim posted your Wed Mar 3 7a-7p shift for you" in floor.text(floor.maria)


def test_a_peer_or_another_units_charge_cannot_post_or_withdraw_for_a_nurse(floor):
    shift, posting = floor.shift(floor.maria), floor.post(floor.linh)

    for person, status in [(floor.denise, 403), (floor.outsider, 404)]:
        browser = floor.browser(person)
        assert browser.post(f"/shifts/{shift.pk}/post/").status_code == status
        assert browser.post(f"/postings/{posting.number}/withdraw/").status_code == status
        with refused(Code.NOT_YOURS):
            post_shift(by=person, shift=shift)
    assert list(Posting.with_trades.filter(status="open")) == [posting]


def test_withdrawing_closes_the_number_and_disarms_its_timers(floor):
    posting = floor.post(floor.maria)

    withdraw_posting(by=floor.maria, posting=posting)

    assert not QueuedJob.objects.exists()
    with refused(Code.WITHDRAWN):
        floor.claim(floor.denise, posting)


def test_it_is_too_late_to_withdraw_once_someone_has_taken_it(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)

    with refused(Code.TAKEN):
        withdraw_posting(by=floor.maria, posting=posting)


def test_with_no_roster_a_nurse_posts_by_date_and_times(floor):
    floor.browser(floor.maria).tap("/shifts/new/", THURSDAY_NIGHT)

    posting = Posting.with_trades.get()
    assert (posting.giver, posting.shift.role.name) == (floor.maria, "RN")
    assert posting.ends_at == floor.at(date(2027, 3, 5), "07:00")


def test_typing_in_a_listed_shift_posts_that_shift(floor):
    listed = floor.shift(floor.maria, date(2027, 3, 4), NIGHT)

    floor.browser(floor.maria).tap("/shifts/new/", THURSDAY_NIGHT)

    assert Posting.with_trades.get().shift == listed


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (
            {"day": "2027-03-03", "start": "11:00", "end": "23:00"},
            "Already scheduled for Wed Mar 3 7a – 7p",
        ),
        ({"day": "2027-02-03"}, "is over"),
        ({"day": "2037-03-04"}, "Check the year"),
        ({"day": "9999-12-31"}, "Check the year"),
        ({"day": "2027-03-14", "start": "02:00", "end": "03:00"}, "clocks go forward"),
        ({"start": "soon"}, "Enter a valid time"),
    ],
)
def test_an_unlisted_shift_that_cannot_be_right_says_why_and_leaves_nothing(floor, typed, cause):
    floor.shift(floor.maria, WED)

    assert cause in floor.browser(floor.maria).tap("/shifts/new/", THURSDAY_NIGHT | typed)
    assert Shift.objects.count() == 1


def test_a_vacancy_form_sent_again_hours_later_adds_nothing(floor):
    browser, path = floor.browser(floor.grace), f"/units/{floor.unit.pk}/vacancies/new/"
    form = browser.form(path) | THURSDAY_NIGHT | {"role": floor.member(floor.maria).role_id}

    browser.tap(path, form)
    floor.wait(hours=6)
    browser.tap(path, form)

    assert Shift.objects.get().holder is None


def test_an_untaken_posting_expires_stays_with_its_nurse_and_lands_on_the_board(floor):
    posting = floor.post(floor.maria, WED, NIGHT)
    floor.wait_until(posting.starts_at - timedelta(seconds=1))
    floor.clear_texts()
    assert floor.status(posting) == "open"

    floor.wait(seconds=1)

    assert (floor.status(posting), floor.holder(posting)) == ("expired", floor.maria)
    assert floor.text(floor.maria) == (
        "4 West: Nobody took Wed Mar 3 7p-Thu 7a. You still work that shift. "
        "The charge nurse can see this."
    )
    assert "nobody took it Wed Mar 3 7p – Thu 7a" in floor.browser(floor.grace).read("/board/")


@pytest.mark.parametrize(("day", "hours"), [(date(2027, 3, 13), 11), (date(2027, 11, 6), 13)])
def test_a_night_when_the_clocks_change_keeps_its_times_and_can_be_swapped(floor, day, hours):
    posting = floor.post(floor.maria, day, NIGHT)

    assert f"Sat 7p – Sun 7a · {hours} h" in floor.browser(floor.denise).read("/")
    floor.claim(floor.denise, posting)
    assert floor.holder(posting) == floor.denise


def test_a_stale_form_does_not_post_the_shift_for_its_new_holder(floor):
    shift, browser = floor.shift(floor.maria), floor.browser(floor.grace)
    path = f"/shifts/{shift.pk}/post/"
    form = browser.form(f"/shifts/{shift.pk}/", path)
    floor.claim(floor.denise, post_shift(by=floor.maria, shift=shift))

    assert CHANGED_MEANWHILE in browser.tap(path, form)


def test_a_nurse_can_remove_a_shift_that_they_mistyped_and_no_other(floor):
    def entered(day):
        hours = {"day": day, "start": time(7), "end": time(19)}
        return post_unlisted_shift(by=floor.maria, unit=floor.unit, holder=floor.maria, **hours)

    def remove(person, shift_id):
        return floor.browser(person).tap(f"/shifts/{shift_id}/remove/")

    mistyped, given_back, rostered = entered(WED), entered(THU), floor.shift(floor.maria, FRI)
    floor.claim(floor.denise, given_back)
    floor.undo(floor.denise, given_back)

    assert "Only a charge nurse" in remove(floor.denise, mistyped.shift_id)
    assert "Shift removed." in remove(floor.maria, given_back.shift_id)
    assert "Only a charge nurse" in remove(floor.maria, rostered.pk)
    assert "Shift removed." in remove(floor.maria, mistyped.shift_id)
    assert (floor.status(mistyped), len(floor.roster())) == ("withdrawn", 1)


def test_a_form_that_was_refused_does_nothing_when_a_restored_tab_sends_it_again(floor):
    in_the_way, browser = floor.shift(floor.maria), floor.browser(floor.maria)
    form = browser.form("/shifts/new/") | {"day": WED, "start": "08:00", "end": "16:00"}
    assert "Already scheduled" in browser.tap("/shifts/new/", form)
    cancel_shift(by=floor.grace, shift=in_the_way)

    browser.tap("/shifts/new/", form)

    assert floor.roster() == []
