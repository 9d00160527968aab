"""The grid: everyone reads it, and the schedulers share a draft in it."""

import re
from functools import partial

import pytest

from claims.roster.leave import set_leave
from claims.roster.models import DraftShift, Shift
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.swaps.assignments import cancel_shift
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.models import Posting
from claims.swaps.time_zones import correct_time_zone
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, THU, WED, times


def test_a_nurse_reads_who_works_but_not_why_others_are_off_or_their_hours(floor):
    floor.shift(floor.maria, WED), floor.shift(floor.denise, THU, NIGHT), floor.vacancy(FRI)
    for nurse in (floor.maria, floor.denise):
        set_leave(by=floor.grace, member=floor.member(nurse), first=SAT, last=SAT, on_leave=True)

    marias, graces = (
        floor.browser(person).read("/schedule/") for person in (floor.maria, floor.grace)
    )

    assert "Open shiftsRN D 7a–7pMaria LopezD 7a–7ptime off12" in marias
    assert "Denise CarterN 7p–7a CNA" in marias
    assert "Denise CarterN 7p–7atime off12" in graces


def test_only_schedulers_see_an_edit_until_it_is_published_with_one_text_each(floor, pat, sam):
    add_need(by=floor.pat, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    moved = floor.shift(floor.maria, WED)
    floor.shift(floor.maria, THU), floor.shift(floor.maria, FRI)
    before = floor.roster()

    pat.move(floor.maria, WED, to=floor.denise)
    pat.move(floor.maria, THU, hours="11:00-23:00")
    pat.do("remove", floor.maria, FRI)
    page = pat.add(floor.linh, WED)

    assert "4 changes in the draft" in page
    assert "2/2 0/2short 0/2short" in page
    assert (floor.roster(), floor.texts(floor.maria)) == (before, [])
    assert "11a–11p" in sam.browser.read("/schedule/")
    assert "11a" not in floor.browser(floor.maria).read("/schedule/")

    assert "Published: 1 added, 2 changed, 1 removed." in sam.publish()
    assert floor.roster() == [
        "Denise Carter: Wed Mar 3 7a – 7p",
        "Linh Nguyễn: Wed Mar 3 7a – 7p",
        "Maria Lopez: Thu Mar 4 11a – 11p",
    ]
    assert floor.holder(moved) == floor.denise
    assert "You now work Thu Mar 4 11a-11p. You are not working Wed" in floor.text(floor.maria)
    assert not DraftShift.objects.exists()


def test_a_scheduler_can_change_their_mind(floor, pat):
    floor.shift(floor.maria, WED), floor.shift(floor.maria, THU)

    pat.add(floor.linh, WED), pat.do("remove", floor.linh, WED)
    pat.do("remove", floor.maria, WED), pat.do("undo", floor.maria, WED)
    pat.move(floor.maria, THU, to=floor.denise), pat.move(floor.denise, THU, to=floor.maria)
    assert not DraftShift.objects.exists()

    pat.add(floor.linh, WED)
    pat.browser.post(floor.url("schedule/discard/"))
    assert "The draft has no changes" in pat.browser.read(pat.review)


def test_hours_that_are_taken_away_and_given_back_are_no_news(floor, pat):
    floor.shift(floor.maria, WED), floor.shift(floor.maria, THU)
    pat.do("remove", floor.maria, WED), pat.add(floor.maria, WED)
    pat.move(floor.maria, THU, to=floor.denise), pat.add(floor.maria, THU)

    assert "1 added, 1 changed, 0 removed" in pat.publish()
    assert floor.texts(floor.maria) == []


@pytest.mark.parametrize("has_other_news", [False, True])
def test_the_nurse_is_told_if_that_closes_their_posting(floor, pat, has_other_news):
    floor.post(floor.maria, THU), floor.clear_texts()
    pat.move(floor.maria, THU, to=floor.denise), pat.add(floor.maria, THU)
    if has_other_news:
        pat.add(floor.maria, SAT)

    pat.publish()

    text = floor.text(floor.maria)
    assert "You now work Thu Mar 4 7a-7p" in text
    assert "Your post was withdrawn." in text
    assert "not working" not in text


def test_a_draft_keeps_its_clock_times_when_the_zone_is_corrected(floor, pat):
    floor.shift(floor.maria, WED), floor.shift(floor.maria, THU)
    pat.move(floor.maria, WED, to=floor.denise), pat.do("remove", floor.maria, THU)
    pat.add(floor.linh, FRI)

    correct_time_zone(by=floor.pat, unit=floor.unit, zone="America/Los_Angeles")
    floor.unit.refresh_from_db()
    pat.publish()

    assert floor.roster() == ["Denise Carter: Wed Mar 3 7a – 7p", "Linh Nguyễn: Fri Mar 5 7a – 7p"]


def test_the_review_names_a_change_of_role_and_the_swaps_that_it_ends(floor, pat):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria, WED))

    pat.move(floor.maria, WED, to=floor.keisha)
    floor.post(floor.linh, FRI), pat.do("remove", floor.linh, FRI)

    review = pat.browser.read(pat.review)
    assert "Linh Nguyễn's posted shift, Fri Mar 5 7a – 7p." in review
    assert "Denise Carter's request for Wed Mar 3 7a – 7p." in review
    assert "Keisha Grant on Wed Mar 3 7a – 7p, as CNA instead of RN" in review


def test_an_edit_that_cannot_stand_is_refused_with_its_cause(floor, pat):
    floor.also_works_on(floor.other_unit, floor.maria)
    floor.shift(floor.maria, THU, unit=floor.other_unit)
    shift = floor.shift(floor.denise, FRI)
    pat.add(floor.maria, WED)
    stale = {"do": "remove", "seen": pat.seen(floor.denise, FRI)}
    cancel_shift(by=floor.grace, shift=shift)

    assert "That overlaps Maria Lopez's Wed Mar 3 7a – 7p." in pat.add(floor.maria, WED)
    assert "Thu Mar 4 7a – 7p on another unit" in pat.add(floor.maria, THU)
    assert "start time has passed" in pat.add(floor.maria, MON)
    assert CHANGED_MEANWHILE in pat.browser.tap(pat.cell(floor.denise, FRI), stale)
    assert DraftShift.objects.count() == 1


def test_a_pattern_is_copied_around_leave_and_shifts_and_only_once(floor, pat):
    floor.shift(floor.maria, FRI, NIGHT)
    pat.add(floor.denise, SAT, NIGHT)  # the clocks go forward on its first copy
    away = FRI.replace(day=12)
    set_leave(
        by=floor.grace, member=floor.member(floor.maria), first=away, last=away, on_leave=True
    )
    copy = partial(
        pat.browser.tap,
        floor.url("schedule/copy/"),
        {"first": MON, "weeks": 1, "until": "2027-03-19"},
    )

    assert "2 shifts copied to the draft. 1 skipped," in copy()
    assert "0 shifts copied" in copy()

    pat.publish()
    assert floor.roster()[2:] == [
        "Denise Carter: Sat Mar 13 7p – Sun 7a",
        "Maria Lopez: Fri Mar 19 7p – Sat 7a",
    ]


def test_an_open_shift_is_offered_with_one_checkbox(floor, pat):
    pat.add(None, WED)

    pat.browser.post(pat.review, pat.browser.form(pat.review, pat.review) | {"offer-open": "on"})

    assert Posting.with_trades.get().shift.holder is None


def test_a_later_file_keeps_the_schedulers_edits(floor, pat):
    roster = "Name,2027-03-03,2027-03-04\nMaria Lopez,7a-7p,7a-7p"
    floor.publish(roster)
    pat.move(floor.maria, WED, to=floor.denise), pat.do("remove", floor.maria, THU)
    pat.add(floor.maria, THU, NIGHT), pat.publish()

    assert floor.publish(roster).changes_nothing


def test_an_open_shift_can_be_given_another_role(floor, pat):
    shift, cna = floor.vacancy(WED).shift, floor.member(floor.keisha).role
    fields = {"holder": f"open-{cna.pk}", "day": WED, "start": "07:00", "end": "19:00"}

    pat.browser.tap(pat.cell(None, WED), fields | {"seen": pat.seen(None, WED)})
    pat.publish()

    assert Shift.objects.standing().get(pk=shift.pk).role == cna


def test_publishing_returns_to_the_weeks_that_were_shown(floor, pat):
    pat.add(floor.linh, WED.replace(month=5, day=5))
    grid = pat.browser.get(floor.url("schedule/?from=2027-05-02")).text
    review = re.search(r'href="([^"]+)">Review', grid)[1]

    assert "From Sun May 2, 2027" in pat.browser.tap(review, pat.browser.form(review, review))
