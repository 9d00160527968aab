"""Who may use each route is stated here a second time, so that a slip in a view shows."""

import json
import re

import pytest
from django.http import HttpResponse
from django.urls import path

from claims.floating.floats import float_nurse
from claims.roster.unit_rules import set_pool
from claims.staff.changes import OPERATOR
from claims.staff.models import Access
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.people.leavers import deactivate
from shiftswap.api.bearer import TOKEN
from shiftswap.web.access import ADMIN, HOUSE, PUBLIC, VIEW
from tests.support.floor import FRI, SUN
from tests.support.sitemap import everything_stored, routes, short

RULES = {
    PUBLIC: """
        /signin/ /signin/code/ /signin/recover/ /signin/link/ /signout/
        /link/*/ /setup/*/ /terms/ /feed/*/shifts.ics
        /sms/inbound/ /sms/status/*/ /healthz /readyz /manifest.json /service-worker.js
        /signin/hospital/ /signin/hospital/back/ /api/v1/openapi.json
    """,
    TOKEN: "/api/ /scim/ /metrics",
    Access.NURSE: """
        / /mine/ /mine/saved/ /me/ /me/welcomed/ /me/calendar/reset/ /me/push/ /me/push/off/ /p/*/
        /me/hospital-account/ /open-count/
        /shifts/new/ /shifts/*/ /shifts/*/post/ /shifts/*/options/ /shifts/*/trades/
        /shifts/*/remove/ /shifts/*/correct/
        /postings/*/claim/ /postings/*/undo/ /postings/*/withdraw/ /postings/*/parts/
        /postings/*/decline/ /postings/*/note/ /shifts/*/volunteer/
        /schedule/ schedule/
        /days/*/ /days/*/wish/ /mine/pattern/ /me/offers/ /days-off/ /days-off/*/withdraw/
        /shifts/*/call-off/ /shifts/*/late/ /call-offs/*/ /call-offs/*/withdraw/ /messages/*/got-it/
        /signup/ /signups/*/ /signup/*/ /signup/*/repeat/
        /trades/ /trades/*/ /trades/*/accept/ /trades/*/decline/
    """,
    Access.CHARGE: """
        /board/ /shifts/*/sick/ /shifts/*/assign/ /shifts/*/retime/ /shifts/*/exchange/
        /shifts/*/needs/ /shifts/*/cancel/ history/*/undo/
        board/ days/*/ vacancies/new/ postings/new/ shifts/new/ requests/*/approve/ requests/*/deny/
        gaps/post/ call-offs/*/accept/ call-offs/*/close/ unread/*/read/ unread/*/sick/*/
        /messages/ messages/ messages/*/ messages/*/remind/ messages/*/withdraw/
        status/ texts/*/ texts/*/resend/ texts/*/followed-up/ forgotten-texts/
        history/ report/ wall/ to-enter/ to-enter.csv to-enter/*/ to-enter/*/undo/
        roster.xlsx roster.csv
        /postings/*/calls/ /postings/*/incentive/ /postings/*/widen/
        /postings/*/record/ /postings/*/record.csv
        /shifts/*/float/ floats/
        /shifts/*/home/ one-over/ away/*/call-back/ need/
        /shifts/*/charge/ /shifts/*/call-in/ hours/ hours.csv report.csv
        staff/ staff/*/ staff/*/phone/ staff/*/qr/ staff/*/leave/
        staff/*/deactivate/ staff/*/reinstate/ staff/*/vacate/
    """,
    Access.SCHEDULER: """
        /manage/ /me/recovery-code/
        manage/ settings/ another/ rules/ roles/*/ needs/ filling/ copy/
        staff/new/ staff/upload/ staff/invitations/ staff/qr/ staff/*/invite/
        staff/*/qualify/ staff/*/unqualify/ staff/*/overtime/ staff/*/merge/ staff/*/shift-roles/
        staff/*/orientation/
        roster/upload/ roster/*/ roster/*/answer/ roster/*/publish/ roster/*/layout.json
        days-off/ days-off/settings/ days-off/*/approve/ days-off/*/decline/
        staff/upload/*/ schedule/edit/ schedule/copy/ schedule/publish/ schedule/discard/
        schedule/cell/ schedule/undo/ holidays/
        signups/ signups/*/ signups/*/groups/ signups/*/close/ signups/*/cancel/ signups/*/place/
        signups/*/proposals/ signups/*/publish/ signups/*/start-over/
    """,
    HOUSE: "/house/",
    ADMIN: """
        /house/access/ /house/audit/ /house/audit.csv /house/signing-in/
        /house/people/ /house/people/*/ /house/people/*/act/
        /house/connections/ /house/tokens/new/ /house/tokens/*/revoke/
        /house/webhooks/new/ /house/webhooks/*/
    """,
}
VIEWABLE = [
    "/house/",
    "/schedule/",
    *(f"/units/*/{page}" for page in ["schedule/", "history/", "report/", "hours/"]),
    *(f"/units/*/{name}.csv" for name in ["roster", "to-enter", "report", "hours"]),
]
RANKS = [Access.NURSE, Access.CHARGE, Access.SCHEDULER, HOUSE, ADMIN]
RULE_OF = {
    route if route.startswith("/") else f"/units/*/{route}": rule
    for rule, listed in RULES.items()
    for route in listed.split()
}
GUARDED = [route for route, rule in RULE_OF.items() if rule not in {PUBLIC, TOKEN}]
# These name something of one unit's.
OURS = [
    route
    for route in GUARDED
    if "*" in route and not route.startswith(("/days/", "/signup/", "/house/"))
]
FOR_TOKENS = RULES[TOKEN].split()

urlpatterns = [path("forgotten/", lambda request: HttpResponse("Anyone can read this."))]


def answers(browser, site, routes):
    """By route and method. Nothing may be changed by any of them."""
    before = everything_stored()
    found = {
        (route, method): browser.generic(method, site[route])
        for route in routes
        for method in ["GET", "POST"]
    }
    assert everything_stored() == before
    return found


def others_than(expected, found):
    return {
        key: response.status_code
        for key, response in found.items()
        if response.status_code not in expected
    }


def test_every_route_states_its_rule_and_it_is_the_one_intended():
    stated = {short(pattern): getattr(view, "access_rule", None) for pattern, view in routes()}

    assert stated == RULE_OF | {route: (RULE_OF[route], VIEW) for route in VIEWABLE}


@pytest.mark.urls(__name__)
def test_a_view_that_states_no_rule_is_closed_to_everyone(floor):
    assert floor.browser(floor.pat).get("/forgotten/").status_code == 403


def test_a_stranger_is_sent_to_sign_in(floor, site):
    found = answers(floor.browser(), site, GUARDED)

    assert {response["Location"].partition("?")[0] for response in found.values()} == {"/signin/"}


def test_so_is_a_leaver_whatever_their_access_and_however_they_signed_in(floor, site):
    browser, feed = floor.browser(floor.grace), f"/feed/{floor.grace.feed_token}/shifts.ics"
    deactivate(by=floor.pat, member=floor.member(floor.grace))

    found = answers(browser, site, GUARDED)

    assert {response["Location"].partition("?")[0] for response in found.values()} == {"/signin/"}
    assert browser.get(feed).status_code == 404


@pytest.mark.parametrize("access", [Access.NURSE, Access.CHARGE, Access.SCHEDULER])
def test_what_is_above_a_persons_access_is_refused(floor, site, access):
    above = [route for route in GUARDED if RANKS.index(RULE_OF[route]) > RANKS.index(access)]

    found = answers(floor.browser(floor.hire("Nina New", access=access)), site, above)

    assert others_than({403}, found) == {}


@pytest.mark.parametrize(
    ("level", "refused"), [("house", [Access.SCHEDULER, ADMIN]), ("admin", [])]
)
def test_hospital_wide_access_opens_another_units_pages_up_to_its_level(
    floor, site, level, refused
):
    browser = floor.browser(floor.supervisor(level=level))
    above = [route for route in GUARDED if RULE_OF[route] in refused]
    raised = [route for route in GUARDED if RULE_OF[route] != Access.NURSE and route not in above]

    assert others_than({403}, answers(browser, site, above)) == {}
    pages = {route: browser.get(site[route]) for route in raised}
    assert others_than({200, 302, 405}, pages) == {}
    nurses = {route: browser.get(site[route]) for route in GUARDED if route not in raised}
    assert others_than({200, 302, 403, 404, 405}, nurses) == {}
    assert "Maria Lopez" not in browser.read("/")


def test_view_only_access_opens_a_few_pages_with_no_phone_or_reason_for_absence(floor, site):
    record_sick_call(by=floor.grace, shift=floor.shift(floor.keisha, FRI, role="CNA"))
    browser = floor.browser(floor.supervisor(level="view"))
    closed = [route for route in GUARDED if RULE_OF[route] != Access.NURSE or route in OURS]

    found = answers(browser, site, {*closed, *VIEWABLE})

    opened = others_than({403, 404, 405}, found)
    assert opened == {(route, "GET"): 200 for route in VIEWABLE}
    pages = "".join(found[key].text for key in opened)
    assert "Keisha Grant" in pages
    pages = pages.replace("picked_up,sick,", "")  # The hours sheet has this column, left empty.
    assert not re.findall(r"(?i).{30}(?:555-?01|sick|school play|away\.).{30}", pages)


def test_a_token_opens_no_page_and_a_session_opens_no_route_for_programs(floor, site):
    program = floor.program(can_write=True)
    administrator = floor.browser(floor.supervisor(level="admin"))

    pages = answers(program, site, GUARDED)

    assert {response["Location"].partition("?")[0] for response in pages.values()} == {"/signin/"}
    assert others_than({401}, answers(administrator, site, FOR_TOKENS)) == {}
    assert others_than({401}, answers(floor.browser(), site, FOR_TOKENS)) == {}


@pytest.mark.parametrize(
    ("for_one_unit", "can_write", "opened"),
    [
        (True, False, ["/api/"]),
        (True, True, ["/api/"]),
        (False, False, ["/api/", "/metrics"]),
        (False, True, ["/api/", "/scim/", "/metrics"]),
    ],
)
def test_a_token_opens_what_its_reach_allows(floor, site, for_one_unit, can_write, opened):
    program = floor.program(units=[floor.unit] * for_one_unit, can_write=can_write)

    found = {route: program.get(site[route]).status_code for route in FOR_TOKENS}

    assert found == {route: 200 if route in opened else 403 for route in FOR_TOKENS}


def test_a_token_finds_nothing_of_another_unit_by_any_operation_in_the_schema(floor, site):
    program, before = floor.program(units=[floor.other_unit], can_write=True), everything_stored()
    values = {"unit_id": floor.unit.pk, "change_id": floor.unit.revisions.last().pk}
    empty = {"from": "2027-03-01", "to": "2027-03-31", "shifts": [], "everyone": True}

    found = {
        (path, method): program.generic(
            method.upper(), path.format(**values), json.dumps(empty), "application/json"
        )
        for path, methods in program.get("/api/v1/openapi.json").json()["paths"].items()
        for method in methods
    }

    assert others_than({404}, found) == {("/api/v1/units", "get"): 200}
    assert "4 West" not in found["/api/v1/units", "get"].text
    assert everything_stored() == before


def test_a_float_or_a_pool_nurse_sees_nothing_else_of_the_unit(floor, site):
    guest = floor.hire("Gus Guest", unit=floor.other_unit)
    floor.choose(guest, employment="pool")
    set_pool(by=OPERATOR, unit=floor.unit, invites_pool=True, sisters=[])
    floor.vacancy(SUN)
    float_nurse(by=OPERATOR, shift=floor.shift(guest, FRI, unit=floor.other_unit), to=floor.unit)
    browser = floor.browser(guest)

    assert others_than({404, 405}, answers(browser, site, OURS)) == {}
    pages = "".join(browser.get(site[route], follow=True).text for route in {*GUARDED} - {*OURS})
    assert "4 West" in pages
    assert not [name for name in ["Maria", "Denise", "Grace"] if name in pages]


@pytest.mark.parametrize("has_left_this_one", [False, True])
def test_another_units_charge_nurse_finds_nothing_here(floor, site, has_left_this_one):
    other = floor.hire("Carla Charge", access=Access.CHARGE, unit=floor.other_unit)
    if has_left_this_one:
        member = floor.also_works_on(floor.unit, other, access=Access.CHARGE)
        deactivate(by=floor.pat, member=member)
        other.refresh_from_db()
    browser = floor.browser(other)

    assert others_than({404, 405}, answers(browser, site, OURS)) == {}
    for route in set(GUARDED) - set(OURS):
        page = browser.get(site[route], follow=True).text
        assert not [word for word in ["4 West", "Maria", "Denise"] if word in page]


def test_a_nurse_is_never_shown_a_colleagues_phone_number(floor, site):
    browser = floor.browser(floor.linh)
    pages = "".join(browser.get(site[route], follow=True).text for route in GUARDED)

    assert "Maria Lopez" in pages
    for colleague in [floor.maria, floor.denise, floor.grace]:
        assert f"555-{colleague.phone[-4:]}" not in pages
        assert colleague.phone not in pages


@pytest.mark.logs_errors
def test_get_and_head_change_nothing_send_nothing_and_spend_no_link(floor, site):
    browsers = [floor.browser(person) for person in [None, floor.maria, floor.linh, floor.pat]]
    before = everything_stored()

    for browser in browsers:
        for route, address in site.items():
            for response in [browser.get(address), browser.head(address)]:
                assert response.status_code < 500 or route == "/readyz"  # no worker runs here

    assert everything_stored() == before
    assert browsers[0].post(site["/link/*/"]).status_code == 302


def test_no_form_is_taken_without_its_csrf_token(floor, site):
    browser = floor.browser(floor.pat)
    browser.handler.enforce_csrf_checks = True

    forms = [address for route, address in site.items() if route not in FOR_TOKENS]
    assert {browser.post(address).status_code for address in forms} == {403}
