"""A draft under which the floor, or another scheduler, changes things."""

import pytest

from claims.planning.publish import OUTDATED
from claims.records.to_enter import still_to_enter
from claims.roster.models import Shift
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from tests.support.floor import DAY, FRI, NIGHT, SAT, THU, WED, times


class TestMeanwhile:
    @pytest.mark.parametrize(
        ("side", "roster"),
        [
            ("floor", ["Maria Lopez: Wed Mar 3 7a – 3p", "Denise Carter: Wed Mar 3 3p – 7p"]),
            ("file", ["Linh Nguyễn: Wed Mar 3 7a – 7p"]),
        ],
    )
    def test_the_scheduler_is_asked_about_an_edited_shift_that_was_swapped(
        self, floor, pat, side, roster
    ):
        posting = floor.post(floor.maria, WED)
        pat.move(floor.maria, WED, to=floor.linh)
        publish = pat.ready_to_publish()
        floor.claim(floor.denise, posting, part=floor.span(WED, "15:00-19:00"))

        assert OUTDATED in publish()
        pat.publish(side)

        assert floor.roster() == roster

    @pytest.mark.parametrize(
        ("side", "roster"),
        [
            ("floor", ["Denise Carter: Wed Mar 3 7a – 7p", "Linh Nguyễn: Thu Mar 4 7a – 7p"]),
            ("file", ["Vacant: Wed Mar 3 7a – 7p", "Denise Carter: Wed Mar 3 11a – 11p"]),
        ],
    )
    def test_so_is_a_claim_that_the_edit_would_overlap(self, floor, pat, side, roster):
        floor.shift(floor.linh, THU)
        pat.move(floor.linh, THU, to=floor.denise, on=WED, hours="11:00-23:00")
        floor.claim(floor.denise, floor.post(floor.maria, WED))

        pat.publish(side)

        assert floor.roster() == roster

    @pytest.mark.parametrize(
        ("is_a_move", "side", "others"),
        [
            (False, "floor", []),
            (False, "file", ["Vacant: Wed Mar 3 7a – 7p"]),
            (True, "floor", ["Linh Nguyễn: Thu Mar 4 7a – 7p"]),
            (True, "file", ["Vacant: Wed Mar 3 7a – 7p"]),
        ],
    )
    def test_so_is_a_claim_of_the_very_hours_that_were_drafted(
        self, floor, pat, is_a_move, side, others
    ):
        if is_a_move:
            floor.shift(floor.linh, THU)
            pat.move(floor.linh, THU, to=floor.denise, on=WED)
        else:
            pat.add(floor.denise, WED)
        floor.claim(floor.denise, floor.post(floor.maria, WED))

        pat.publish(side)

        assert floor.roster() == ["Denise Carter: Wed Mar 3 7a – 7p", *others]

    def test_a_swap_that_is_retimed_or_removed_is_still_to_be_entered(self, floor, pat):
        for day in (WED, THU):
            floor.claim(floor.denise, floor.post(floor.maria, day))
        floor.shift(floor.linh, FRI)
        pat.move(floor.denise, WED, hours="09:00-17:00"), pat.do("remove", floor.denise, THU)
        pat.move(floor.linh, FRI, hours=NIGHT)

        pat.publish()

        differences = still_to_enter(floor.unit)
        assert [[line[:2] for line in difference.lines] for difference in differences] == [
            [(floor.span(WED), floor.maria), (floor.span(WED, "09:00-17:00"), floor.denise)],
            [(floor.span(THU), floor.maria)],
        ]

    def test_an_edit_that_an_upload_has_made_since_is_made_once(self, floor, pat):
        header = "Name,2027-03-03,2027-03-04\nDenise Carter,,7a-7p"
        floor.publish(f"{header}\nMaria Lopez,7a-7p,7a-7p")
        pat.add(floor.linh, WED), pat.do("remove", floor.maria, THU)

        floor.publish(f"{header}\nMaria Lopez,7a-7p,\nLinh Nguyễn,7a-7p,")

        assert "Published: 0 added, 0 changed, 0 removed." in pat.publish()

    def test_nobody_publishes_or_discards_an_edit_that_they_have_not_seen(self, floor, pat, sam):
        pat.add(floor.linh, WED)
        path = floor.url("schedule/discard/?from=2027-02-28")
        publish, discard = pat.ready_to_publish(), pat.browser.form(pat.review, path)
        sam.add(floor.linh, SAT)

        assert OUTDATED in publish()
        assert "nothing was discarded" in pat.browser.tap(path, discard)
        assert "changes by Pat Okafor, Sam Reyes" in pat.browser.read(pat.review)
        assert "2 added" in pat.publish()

    def test_a_shift_that_has_begun_since_stays_with_whoever_is_working_it(self, floor, pat):
        floor.shift(floor.maria, WED)
        pat.do("remove", floor.maria, WED)
        floor.wait_until(floor.at(WED, "08:00"))

        assert "has started, so it was not changed" in pat.browser.read(pat.review)
        pat.publish()

        assert Shift.objects.standing().get().holder == floor.maria

    def test_the_scheduler_is_told_of_an_edit_that_such_a_shift_leaves_no_room_for(
        self, floor, pat
    ):
        pat.add(floor.denise, WED, "11:00-23:00")
        floor.claim(floor.denise, floor.post(floor.maria, WED))
        floor.wait_until(floor.at(WED, "08:00"))

        assert "11a – 11p was skipped, because it overlaps Denise" in pat.browser.read(pat.review)
        assert "0 added" in pat.publish()

    def test_a_move_that_is_left_out_leaves_every_piece_of_its_shift(self, floor, pat):
        posting = floor.post(floor.linh, THU)
        pat.move(floor.linh, THU, to=floor.denise, on=WED, hours="11:00-23:00")
        floor.claim(floor.grace, posting, part=floor.span(THU, "15:00-19:00"))
        floor.claim(floor.denise, floor.post(floor.maria, WED))
        floor.wait_until(floor.at(WED, "08:00"))
        before = floor.roster()

        pat.publish("file")

        assert floor.roster() == before

    def test_giving_a_swapped_shift_back_to_its_first_holder_is_still_an_edit(self, floor, pat):
        posting = floor.post(floor.maria, WED)
        pat.move(floor.maria, WED, to=floor.linh)
        floor.claim(floor.denise, posting)

        pat.move(floor.linh, WED, to=floor.maria)

        assert "The draftKeeps Maria Lopez on Wed Mar 3 7a – 7p" in pat.browser.read(pat.review)
        pat.publish("file")
        assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]

    def test_but_is_none_once_that_swap_is_undone(self, floor, pat):
        posting = floor.post(floor.maria, WED)
        pat.move(floor.maria, WED, to=floor.linh)
        floor.claim(floor.denise, posting)
        pat.move(floor.linh, WED, to=floor.maria)

        floor.undo(floor.denise, posting)

        assert "Nothing would change" in pat.browser.read(pat.review)

    def test_an_edit_whose_day_has_passed_does_not_hold_up_the_rest(self, floor, pat):
        floor.shift(floor.maria, SAT)
        pat.add(floor.linh, WED), pat.move(floor.maria, SAT, on=WED), pat.add(floor.linh, FRI)
        floor.wait_until(floor.at(THU, "08:00"))

        assert "Linh Nguyễn on Wed Mar 3 7a – 7p was skipped" in pat.browser.read(pat.review)
        pat.publish()

        assert floor.roster() == [
            "Linh Nguyễn: Fri Mar 5 7a – 7p",
            "Maria Lopez: Sat Mar 6 7a – 7p",
        ]

    def test_no_shift_is_removed_to_make_room_for_an_abandoned_edit(self, floor, pat):
        floor.shift(floor.maria, WED, "07:00-15:00"), floor.shift(floor.linh, FRI)
        pat.move(floor.maria, WED, on=THU), pat.move(floor.linh, FRI, to=floor.maria, on=WED)
        floor.claim(floor.maria, floor.post(floor.denise, THU, "11:00-19:00"))
        floor.claim(floor.maria, floor.post(floor.denise, WED, "15:00-19:00"))
        before = floor.roster()

        pat.publish("floor")

        assert floor.roster() == before

    @pytest.mark.parametrize("hours", [DAY, "09:00-21:00"])
    def test_a_nurse_who_has_since_been_given_those_hours_counts_once(self, floor, pat, hours):
        add_need(by=floor.pat, unit=floor.unit, need=Need(2, *times("09:00-19:00"), role="RN"))
        pat.add(floor.linh, WED), floor.shift(floor.linh, WED, hours)

        page = pat.browser.read("/schedule/")

        assert "1/2short" in page
        assert "Some of those shifts have changed since" in page

    def test_so_does_one_whose_new_shift_covers_two_draft_shifts(self, floor, pat):
        add_need(by=floor.pat, unit=floor.unit, need=Need(2, *times("13:00-17:00"), role="RN"))
        pat.add(floor.linh, WED, "08:00-12:00"), pat.add(floor.linh, WED, "13:00-17:00")
        floor.shift(floor.linh, WED)

        page = pat.browser.read("/schedule/")

        assert "1/2short" in page
        assert "2/2" not in page

    def test_the_grid_says_that_a_removed_shift_has_been_swapped(self, floor, pat):
        posting = floor.post(floor.maria, WED)
        assert "have changed since" not in pat.do("remove", floor.maria, WED)

        floor.claim(floor.denise, posting)

        assert "Some of those shifts have changed since" in pat.browser.read("/schedule/")
        assert "has changed since it was edited" in pat.browser.read(pat.cell(floor.denise, WED))
