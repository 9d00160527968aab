"""Self-scheduling through its pages."""

import re

from claims.staff.models import Unit
from claims.time_off.actions import ask_for_days_off, set_days_off_requests
from tests.support.floor import forms_on
from tests.support.signups import FIRST, MON, SAT, TUE, Period

HTMX = {"HX-Request": "true"}


def test_a_unit_that_never_opens_a_period_shows_staff_none_of_it(floor):
    maria = floor.browser(floor.maria)

    pages = " ".join(map(maria.read, ["/", "/mine/", "/schedule/", "/me/"]))

    assert not re.search("(?i)sign.?up|pick|holiday|moved", pages)
    assert "minimum" not in floor.browser(floor.pat).read(floor.url("rules/")).replace(
        "Minimum", ""
    )
    assert "no sign-up" in maria.tap(f"/signup/{MON}/", {"part": "days"})


def test_a_scheduler_opens_balances_and_publishes_a_period(floor):
    period = Period(floor)
    floor.unit.signups.all().delete(), Unit.objects.update(has_signups_until=None)
    period.employ(floor.maria, 0.6), period.employ(floor.denise, 0.3)
    pat, path = floor.browser(floor.pat), floor.url("signups/")
    fields = dict(
        re.findall(r'name="(first|last|closes_\w+|turn_hours)" value="(.*?)"', pat.get(path).text)
    )
    assert (fields["first"], fields["last"]) == ("2027-03-14", "2027-04-24")
    fields |= {"group_count": 2, "weekend": 1}

    assert "at most 12 weeks" in pat.tap(path, fields | {"last": "2027-06-30"})
    assert "Group B, 2 people Starts Wed Mar 3 9a" in pat.tap(path, fields | {"last": SAT})
    period.signup = floor.unit.signups.get()
    pat.tap(period.url("groups/"), {floor.denise.pk: 0})
    period.pick(floor.denise, TUE)
    pat.tap(period.url("close/"))
    proposals = pat.post(period.url("place/"), follow=True).text
    assert "Moved Denise Carter&#x27;s pick of Tue Mar 16" in proposals
    everything = re.search('name="accept" value="(.*?)"', proposals)[1]
    first, *rest = everything.split()
    answer = pat.post(period.url("proposals/"), {"accept": first}, headers=HTMX).text
    assert f'id="count" hx-swap-oob="true">{len(rest)} proposals' in answer
    grid = pat.tap(period.url("proposals/"), {"accept": everything})
    assert "Denise Carter 1/1 shift 1/1 wknd 1 moved" in grid
    review = pat.get(period.url("publish/")).text
    form = forms_on(review)[period.url("publish/")]

    assert "Published: 5 added" in pat.tap(period.url("publish/"), form | {"offer-open": "on"})
    assert floor.unit.shifts.count() == 7 * 3
    assert "This period: Tue Mar 16" in pat.read(period.url())


def test_a_pick_refreshes_only_the_pages_that_show_picks(floor):
    period, pat = Period(floor), floor.browser(floor.pat)
    browsers = {
        "/": floor.browser(floor.linh),
        "/signup/": floor.browser(floor.linh),
        "/schedule/": pat,
    }
    seen = {
        path: re.search('data-freshness="(.*?)"', browser.get(path).text)[1]
        for path, browser in browsers.items()
    }

    period.pick(floor.maria, MON)

    polls = {path: browsers[path].get(path, {"seen": seen[path]}, headers=HTMX) for path in seen}
    assert [poll.status_code for poll in polls.values()] == [204, 200, 200]
    assert "1 left" in polls["/signup/"].text


def test_a_tap_on_a_stale_page_is_answered_plainly(floor):
    period, maria = Period(floor), floor.browser(floor.maria)
    form = maria.form("/signup/") | {"part": "days"}

    assert "Choose days, evenings or nights" in maria.tap(f"/signup/{MON}/", {"part": "noon"})
    assert "no RN spots on evenings" in maria.tap(f"/signup/{MON}/", {"part": "evenings"})
    period.close()
    assert "Sign-up closed" in maria.post(f"/signup/{FIRST}/", form, headers=HTMX).text
    floor.browser(floor.pat).post(period.url("cancel/"))
    assert maria.post(f"/signup/{MON}/", form, headers=HTMX)["HX-Redirect"] == "/signup/"
    assert "may have been canceled" in maria.read("/signup/")
    assert "was canceled" in maria.read(f"/signups/{period.signup.pk}/")


def test_on_another_shifts_tab_a_tap_switches_the_pick(floor):
    period, maria = Period(floor), floor.browser(floor.maria)
    period.pick(floor.maria, MON), floor.wish(floor.maria, TUE, "cannot", "nights")

    days, nights = (maria.get("/signup/", {"showing": part}).text for part in ("days", "nights"))

    assert f'value="none" formaction="/signup/{MON}/"' in days
    assert f'value="nights" formaction="/signup/{MON}/"' in nights
    assert ("unavail." in days, "unavail." in nights) == (False, True)


def test_a_time_off_request_shows_the_picks_that_approving_would_give_up(floor):
    Period(floor).pick(floor.maria, MON, SAT)
    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)

    ask_for_days_off(by=floor.maria, unit=floor.unit, first=MON, last=TUE)

    assert "picked Mon Mar 15 in sign-up" in floor.browser(floor.pat).read(floor.url("days-off/"))
