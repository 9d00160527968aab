"""On a slow connection, a second tap makes the browser throw away the answer to the first."""

import re
from copy import deepcopy
from functools import partial

import pytest

from claims.staff.access.links import issue_link
from claims.staff.access.recovery import new_recovery_code
from claims.staff.access.setup import setup_link
from tests.support.floor import Browser
from tests.support.hospital import who_is_in
from tests.support.together import together


def strict_browser():
    return Browser(enforce_csrf_checks=True)


def tap_and_lose_the_answer(browser, path, fields):
    before = deepcopy(browser.cookies)
    assert browser.post(path, fields).status_code == 302
    browser.cookies = before


def code_for(floor, person):
    return re.search(r"code is (\d{6})", floor.text(person))[1]


@pytest.fixture(params=["link", "texted code", "recovery code"])
def last_tap(request, floor):
    """A browser with the form that will sign Pat in: its address and its fields."""
    browser = strict_browser()
    if request.param == "link":
        path, typed = issue_link(by=floor.pat, member=floor.member(floor.pat)), {}
    elif request.param == "recovery code":
        path, typed = "/signin/recover/", {"code": new_recovery_code(by=floor.pat)}
    else:
        browser.post("/signin/", browser.form("/signin/") | {"phone": floor.pat.phone})
        path, typed = "/signin/code/", {"code": code_for(floor, floor.pat)}
    return browser, path, browser.form(path) | typed


@pytest.mark.parametrize("first_answer", ["is lost", "sets its cookies"])
def test_the_second_tap_signs_in(floor, last_tap, first_answer):
    browser, path, fields = last_tap
    if first_answer == "is lost":
        tap_and_lose_the_answer(browser, path, fields)
    else:
        browser.post(path, fields)

    assert browser.post(path, fields).status_code == 302
    assert who_is_in(browser) == floor.pat
    assert browser.post("/signout/", browser.form("/me/", "/signout/")).status_code == 302


@pytest.mark.parametrize("repeat", ["from another browser", "minutes later", "after signing out"])
def test_only_a_double_tap_is_forgiven(floor, last_tap, repeat):
    browser, path, fields = last_tap
    cookies = deepcopy(browser.cookies)
    browser.post(path, fields)
    if repeat == "from another browser":
        browser = strict_browser()
        browser.get("/signin/")
        cookies = browser.cookies
    elif repeat == "minutes later":
        floor.wait(minutes=3)
    else:
        browser.post("/signout/", browser.form("/me/", "/signout/"))
    browser.cookies = cookies

    browser.post(path, fields)

    assert who_is_in(browser) is None


def test_a_double_tap_sends_one_code_that_works_and_asking_again_sends_another(floor):
    browser = strict_browser()
    fields = browser.form("/signin/") | {"phone": floor.maria.phone}

    tap_and_lose_the_answer(browser, "/signin/", fields)
    floor.work()
    browser.post("/signin/", fields)
    code = code_for(floor, floor.maria)
    browser.post("/signin/code/", browser.form("/signin/code/") | {"code": code})
    assert who_is_in(browser) == floor.maria

    browser.post("/signout/", browser.form("/me/", "/signout/"))
    browser.post("/signin/", browser.form("/signin/") | {"phone": floor.maria.phone})
    assert len(floor.texts(floor.maria)) == 1


@pytest.mark.parametrize("way_in", ["link", "texted code"])
def test_shared_computer_can_be_checked_between_the_taps(floor, way_in):
    browser, link = strict_browser(), issue_link(by=floor.pat, member=floor.member(floor.maria))
    path = link if way_in == "link" else "/signin/"
    fields = browser.form(path) | {"phone": floor.maria.phone}

    tap_and_lose_the_answer(browser, path, fields)
    floor.work()
    browser.post(path, fields | {"shared": "on"})
    if way_in == "texted code":
        code = code_for(floor, floor.maria)
        browser.post("/signin/code/", browser.form("/signin/code/") | {"code": code})

    assert "Signed in as Maria Lopez" in browser.read("/me/")
    floor.wait(minutes=21)
    assert who_is_in(browser) is None


def test_repeated_taps_on_one_mistyped_code_are_one_try(floor):
    browser = strict_browser()
    browser.post("/signin/", browser.form("/signin/") | {"phone": floor.maria.phone})
    code, fields = code_for(floor, floor.maria), browser.form("/signin/code/")

    for _ in range(4):
        page = browser.tap("/signin/code/", fields | {"code": f"{code}0"})
        assert "That code is not right" in page
    browser.post("/signin/code/", fields | {"code": code})

    assert who_is_in(browser) == floor.maria


def test_a_double_tap_on_set_up_leaves_the_scheduler_signed_in(db):
    browser, link = strict_browser(), setup_link()
    unit = {"name": "4 West", "timezone": "UTC", "phone_region": "US"}
    person = {"your_name": "Pat", "your_phone": "202-555-0101", "your_role": "RN"}
    fields = browser.form(link) | unit | person

    tap_and_lose_the_answer(browser, link, fields)
    browser.post(link, fields)

    assert who_is_in(browser).name == "Pat"


def test_two_taps_that_arrive_together_both_get_the_one_session(committed_floor):
    floor, browser, twin = committed_floor, strict_browser(), strict_browser()
    link = issue_link(by=floor.pat, member=floor.member(floor.maria))
    fields = browser.form(link)
    twin.cookies = deepcopy(browser.cookies)

    together(partial(browser.post, link, fields), partial(twin.post, link, fields))

    assert who_is_in(browser) == floor.maria
    assert browser.cookies["sessionid"].value == twin.cookies["sessionid"].value
