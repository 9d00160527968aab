"""View-only access reads a unit's history, but cannot learn why anyone was absent."""

import re

import pytest

from claims.floating.low_census import call_back, send_home
from claims.roster.leave import set_leave
from claims.staff.changes import OPERATOR
from claims.staff.models import Access
from claims.swaps.absences.sick_calls import (
    record_sick_call,
    vacate_shifts_on_leave,
)
from claims.swaps.people.leavers import deactivate
from tests.support.floor import FRI, MON, THU, WED


@pytest.fixture
def vera(floor):
    return floor.browser(floor.supervisor("Vera Viewer", level="view"))


@pytest.fixture
def absences(floor):
    """Each of four nurses is taken off a shift for a different reason, and two are put back."""
    floor.fill(low_census=True)
    grace, sick = floor.grace, floor.shift(floor.maria, MON)
    record_sick_call(by=grace, shift=sick, reason="Migraine.", never_came=True)
    floor.undo_change()
    call_back(by=grace, away=send_home(by=grace, shift=floor.shift(floor.linh, MON), on_call=True))
    denise, shift = floor.member(floor.denise), floor.shift(floor.denise, THU)
    set_leave(by=grace, member=denise, first=THU, last=THU, on_leave=True)
    vacate_shifts_on_leave(by=grace, member=denise, seen=[shift.state])
    floor.shift(floor.keisha, FRI, role="CNA")
    deactivate(by=OPERATOR, member=floor.member(floor.keisha))


def lines(floor, browser, **query):
    page = browser.get(floor.url("history/"), query)
    assert page.status_code == 200
    return re.findall(r"<span><span>(.*?)</span>", page.text)


@pytest.mark.parametrize("query", [{}, {"recent": "1"}])
def test_every_absence_reads_the_same(floor, vera, absences, query):
    shown = [
        line for line in lines(floor, vera, **query) if not re.search("added|posted|4 West", line)
    ]

    assert shown[:7] == [
        "The operator took Keisha Grant off Fri Mar 5 7a – 7p.",
        "Grace Kim took Denise Carter off Thu Mar 4 7a – 7p.",
        "Grace Kim put Linh Nguyễn on Mon Mar 1 9a – 7p.",
        "Grace Kim gave Linh Nguyễn Mon Mar 1 9a – 7p (on call).",
        "Grace Kim took Linh Nguyễn off Mon Mar 1 9a – 7p.",
        "Grace Kim put Maria Lopez on Mon Mar 1 7a – 7p.",
        "Grace Kim took Maria Lopez off Mon Mar 1 7a – 7p.",
    ]


def test_a_search_matches_nothing_that_is_hidden(floor, vera, absences):
    grace = floor.browser(floor.grace)

    for hidden in [
        "sick",
        "migraine",
        "corrects",
        "linh census",
        "time off",
        "left",
        "back",
    ]:
        assert lines(floor, grace, q=hidden), hidden
        assert lines(floor, vera, q=hidden) == [], hidden


def test_a_search_matches_the_names_words_and_dates_that_are_shown(floor, vera, absences):
    assert len(lines(floor, vera, q="took off")) == 4
    assert len(lines(floor, vera, q="linh put")) == 1
    assert lines(floor, vera, q="operator took Mar 5") == [
        "The operator took Keisha Grant off Fri Mar 5 7a – 7p."
    ]


def test_a_swap_is_shown_without_the_reasons_for_its_approval(floor, vera):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    reason = floor.unit.events.get(kind="pending").private

    page = vera.read(floor.url("history/"))

    assert "Denise Carter asked for Wed Mar 3 7a – 7p." in page
    assert reason in floor.browser(floor.grace).read(floor.url("history/"))
    assert reason not in page


def test_the_report_and_the_side_bar_lead_there_and_every_link_on_it_opens(floor, vera, absences):
    link = f'href="{floor.url("history/")}"'
    assert vera.get(floor.url("schedule/")).text.count(link) == 1
    assert vera.get(floor.url("report/")).text.count(link) == 2

    links = set(re.findall(r'<a [^>]*href="(/[^"]*)"', vera.get(floor.url("history/")).text))

    assert {vera.get(link, follow=True).status_code for link in links} == {200}


def test_reasons_are_shown_only_on_a_unit_where_the_viewer_has_charge_access(floor, absences):
    person = floor.supervisor(level="view")
    person.memberships.update(access=Access.CHARGE)
    floor.also_works_on(floor.unit, person)
    assert "Migraine" not in floor.browser(person).read(floor.url("history/"))

    person.memberships.update(access=Access.CHARGE)

    assert "Migraine" in floor.browser(person).read(floor.url("history/"))
