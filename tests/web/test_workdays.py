"""The last hours of a night belong to the day on which the night began."""

import re
from datetime import timedelta

import pytest

from claims.floating.floats import float_nurse
from claims.planning.grid.copying import copy_forward
from claims.rules.wishes import DayWishes, Wish, Wishlist
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Unit
from claims.staff.units import role_named
from claims.swaps.assignments import assign_shift
from claims.swaps.postings import post_shift
from claims.swaps.timers.summary import send_summary
from tests.support.floor import NIGHT, SAT, SUN, THU, WED, words

WEEK = timedelta(weeks=1)
LAST_HOURS = "03:00-07:00"
MARKED = "Part of Wed night. Starts Thu Mar 4 at 3a."


def post_last_hours(floor, hours=LAST_HOURS, night=NIGHT):
    shift = floor.shift(floor.maria, WED, night)
    return post_shift(by=floor.maria, shift=shift, part=floor.span(THU, hours))


def on_with(floor, person, day):
    """Return the words of each "On with you" section."""
    html = floor.browser(person).get(f"/days/{day}/").text
    sections = re.findall(
        r'<h2 class="day">On with you, (.*?)(?:<article|<h2|\n  </div>\n\n)', html, re.S
    )
    return [" ".join(re.sub("<.*?>", " ", section).split()) for section in sections]


class TestOpen:
    def test_a_posted_part_is_under_its_night_and_says_when_it_starts(self, floor):
        floor.post(floor.linh, THU, "01:00-09:00")
        post_last_hours(floor)
        denise = floor.browser(floor.denise)

        page = denise.read("/")

        assert re.search(rf"Wed Mar 3 Thu 3a – 7a .*{MARKED}.* Thu Mar 4 Thu 1a – 9a", page)
        assert page.count(". Starts ") == 1
        assert MARKED in denise.read(f"/days/{WED}/")
        assert "3a – 7a" not in denise.read(f"/days/{THU}/")
        assert "Wednesday Mar 3 1 open shift you can take." in denise.read("/mine/")

    def test_the_winners_card_says_so_too(self, floor):
        claim = f"/postings/{post_last_hours(floor).number}/claim/"

        card = floor.browser(floor.denise).post(claim, headers={"HX-Request": "true"})

        assert MARKED in words(card)

    @pytest.mark.parametrize(
        ("whole", "part", "says", "icon"),
        [
            ("20:00-08:00", "06:00-08:00", "Part of Wed night.", "moon"),
            ("19:00-19:00", "15:00-19:00", "Part of Wed's shift.", "sun"),
        ],
    )
    def test_hours_in_daylight_are_a_night_only_in_the_morning(
        self, floor, whole, part, says, icon
    ):
        post_last_hours(floor, part, whole)

        page = floor.browser(floor.denise).get("/")

        assert says in words(page)
        assert re.findall(r'class="sky[^>]*><svg[^>]*><use href="#i-(\w+)', page.text) == [icon]


class TestOwnShifts:
    @pytest.mark.parametrize("path", ["/mine/", "/mine/saved/"])
    def test_the_list_and_the_calendar_have_a_piece_on_its_night(self, floor, path):
        floor.claim(floor.denise, post_last_hours(floor))

        page = floor.browser(floor.denise).read(path)

        assert "Wednesday Mar 3 Thu 3a, night shift. Thursday Mar 4 Friday" in page
        assert f"Wed Mar 3 night · RN Thu 3a – 7a · 4 h {MARKED}" in page

    def test_a_claim_that_waits_is_on_its_night(self, floor):
        floor.rules(review_all=True)
        floor.claim(floor.denise, post_last_hours(floor))

        page = floor.browser(floor.denise).read("/mine/")

        assert "Wednesday Mar 3 Thu 3a, night shift. pending" in page

    def test_a_saturday_night_in_two_pieces_is_all_in_saturdays_week(self, floor):
        role_named(floor.other_unit, "RN")
        night, last_hours = floor.shift(floor.denise, SAT, NIGHT), floor.span(SUN, LAST_HOURS)
        float_nurse(by=floor.supervisor(), shift=night, to=floor.other_unit, part=last_hours)

        page = floor.browser(floor.denise).read("/mine/")

        assert re.findall(r"That week: (\d+) h", page) == ["12"]

    def test_the_next_day_only_points_back_to_the_night(self, floor):
        floor.claim(floor.denise, post_last_hours(floor))

        page = floor.browser(floor.denise).read(f"/days/{THU}/")

        assert "You work Thu 3a – 7a, as part of Wed night." in page
        assert "Your shift" not in page
        assert "On with you" not in page


class TestWhoIsOnWithMe:
    def test_only_those_who_share_the_hours_are_listed(self, floor):
        floor.claim(floor.denise, post_last_hours(floor))
        floor.shift(floor.grace, WED, NIGHT)
        floor.shift(floor.keisha, WED, "21:00-05:00", role="CNA")
        floor.shift(floor.linh, THU, "06:30-19:00")  # only for the handover
        floor.shift(floor.hire("Nadia Next"), THU, NIGHT)
        floor.vacancy(WED, NIGHT)

        assert on_with(floor, floor.denise, WED) == [
            "Thu 3a – 7a RN Grace Kim charge CNA Keisha Grant Thu 3a – 5a"
        ]

    def test_a_floated_piece_lists_nobody_from_either_unit(self, floor):
        east = floor.other_unit
        floor.also_works_on(east, floor.grace, access=Access.CHARGE)
        floor.shift(floor.hire("Erin East", unit=east), WED, NIGHT, unit=east)
        floor.shift(floor.linh, WED, NIGHT)
        night = floor.shift(floor.denise, WED, NIGHT)

        float_nurse(by=floor.grace, shift=night, to=east, part=floor.span(THU, LAST_HOURS))

        assert on_with(floor, floor.denise, WED) == ["Wed 7p – Thu 3a RN Linh Nguyễn"]
        assert "Erin East" not in floor.browser(floor.denise).read(f"/days/{WED}/")
        assert "Mar 3 7p, night shift. Thursday" in floor.browser(floor.denise).read("/mine/")

    def test_someone_who_is_alone_is_told_so(self, floor):
        floor.shift(floor.denise)

        assert on_with(floor, floor.denise, WED) == [
            "Wed 7a – 7p Nobody else is scheduled for these hours."
        ]


class TestTexts:
    def test_the_answer_to_shifts_gives_the_real_date_and_names_the_night(self, floor):
        posting = post_last_hours(floor)
        note = "Thu 3a is part of Wed night."
        floor.reply(floor.denise, "SHIFTS")
        assert f"Thu Mar 4 3a-7a TAKE {posting.number}. {note}" in floor.text(floor.denise)
        floor.claim(floor.denise, posting)
        floor.clear_texts()

        floor.reply(floor.denise, "SHIFTS")

        assert f"work Thu Mar 4 3a-7a. No open shifts for you right now. {note}" in floor.text(
            floor.denise
        )

    def test_the_summary_counts_a_cut_night_once_and_names_the_night(self, floor):
        desk = "+12025550199"
        Unit.objects.update(desk_phone=desk)
        floor.shift(floor.linh, WED, NIGHT)
        night, first_hours = floor.vacancy(WED, NIGHT).shift, floor.span(WED, "19:00-03:00")
        assign_shift(by=floor.grace, shift=night, to=floor.denise, part=first_hours)
        floor.set_clock(floor.at(WED, "09:00"))

        send_summary(by=floor.grace, unit=floor.unit)

        assert "1 of 2 shifts staffed. Open: RN Thu Mar 4 3a-7a (Wed night)." in floor.text(desk)


class TestRepeatingAWeek:
    def repeat(self, floor, person):
        """Repeat this week once, and return the hours that were drafted for the person."""
        until = SAT + WEEK + timedelta(days=1)
        copy_forward(
            by=floor.pat, unit=floor.unit, first=SUN - WEEK, weeks=1, until=until, only=person
        )
        return [Span.of(row) for row in floor.unit.draft_shifts.order_by("starts_at")]

    @pytest.mark.parametrize("is_elsewhere", [False, True])
    def test_the_end_of_one_night_leaves_the_next_night_free(self, floor, is_elsewhere):
        floor.shift(floor.denise, THU, NIGHT)
        night = floor.shift(floor.denise, WED + WEEK, NIGHT)
        last_hours = floor.span(THU + WEEK, LAST_HOURS)
        if is_elsewhere:
            role_named(floor.other_unit, "RN")
            float_nurse(by=floor.supervisor(), shift=night, to=floor.other_unit, part=last_hours)
        else:
            first_hours = floor.span(WED + WEEK, "19:00-03:00")
            assign_shift(by=floor.grace, shift=night, to=floor.maria, part=first_hours)

        assert self.repeat(floor, floor.denise) == [floor.span(THU + WEEK, NIGHT)]

    def test_the_end_of_saturday_night_is_repeated_with_its_week(self, floor):
        night = floor.shift(floor.maria, SAT, NIGHT)
        assign_shift(by=floor.grace, shift=night, to=floor.denise, part=floor.span(SUN, LAST_HOURS))

        assert self.repeat(floor, floor.denise) == [floor.span(SUN + WEEK, LAST_HOURS)]


class TestEndingAtMidnight:
    @pytest.mark.parametrize(
        ("hours", "is_night"),
        [
            ("12:00-00:00", False),
            ("16:00-00:00", False),
            ("19:00-00:00", True),
            ("12:00-00:01", True),
            ("00:00-08:00", True),
        ],
    )
    def test_only_hours_past_midnight_or_late_hours_are_a_night(self, floor, hours, is_night):
        assert floor.unit.clock.is_night(floor.span(WED, hours)) == is_night

    def test_noon_to_midnight_is_a_day_on_the_card_the_calendar_and_the_wall(self, floor):
        floor.post(floor.maria, WED, "12:00-00:00")

        assert "sky night" not in floor.browser(floor.denise).get("/").text
        calendar = floor.browser(floor.maria).read("/mine/")
        assert "Mar 3 12p, day shift. posted Thursday Mar 4 Friday" in calendar
        wall = floor.browser(floor.grace).get(floor.url(f"wall/?from={WED}")).text
        assert re.search(
            r"Maria Lopez</th>\s*<td><span[^>]*><b>E</b> 12p–12a\*</span></td><td></td>", wall
        )

    def test_noon_to_midnight_follows_that_days_availability_for_days(self, floor):
        wishes = {WED + timedelta(days): DayWishes(Wish.CANNOT, Wish.CANNOT) for days in (-1, 1)}
        wishlist = Wishlist(wishes | {WED: DayWishes(days=Wish.EXTRA, nights=Wish.CANNOT)})

        assert wishlist.about(floor.span(WED, "12:00-00:00"), floor.unit.clock) == Wish.EXTRA
