"""A hospital may require single sign-on of everyone with raised access."""

import re
from dataclasses import replace

import pytest
from django.core.management import call_command

from claims.staff.access.links import issue_link
from claims.staff.access.recovery import new_recovery_code
from claims.staff.models import Access
from claims.staff.people import Details, edit_member
from claims.staff.refusals import Code
from shiftswap.runtime.doctor import CheckFailed, check_sign_on
from tests.support.floor import FRI, THU
from tests.support.hospital import give_id, who_is_in
from tests.support.refusals import refused


def require_it(floor, provider):
    give_id(floor.supervisor(level="admin"), "sam")
    browser = floor.browser()
    provider.sign_in(browser, "sam")
    assert "Single sign-on is now required" in browser.tap("/house/signing-in/", {"require": ""})
    return browser


def test_it_cannot_be_required_until_the_administrator_has_come_in_that_way(floor, provider):
    browser = floor.browser(floor.supervisor(level="admin"))

    page = browser.tap("/house/signing-in/", {"require": ""})

    assert "Sign in with your hospital account first" in page
    assert "4 of them have no hospital ID or linked account" in page
    assert who_is_in(floor.browser(floor.grace)) == floor.grace


def test_requiring_it_ends_every_other_way_in_for_raised_access_only(floor, provider):
    give_id(floor.grace, "grace")
    graces, marias = floor.browser(floor.grace), floor.browser(floor.maria)
    link = issue_link(by=floor.pat, member=floor.member(floor.grace))
    recovery = {"code": new_recovery_code(by=floor.pat)}

    admins = require_it(floor, provider)

    assert (who_is_in(graces), who_is_in(marias)) == (None, floor.maria)
    assert who_is_in(admins)
    browser = floor.browser()
    browser.post(link)
    browser.post("/signin/recover/", recovery)
    browser.post("/signin/", {"phone": floor.grace.phone})
    for code in re.findall(r"code is (\d{6})", " ".join(floor.texts(floor.grace))):
        turned_back = browser.post("/signin/code/", {"code": code, "next": "/board/"})
    assert turned_back["Location"] == "/signin/?next=%2Fboard%2F"
    assert who_is_in(browser) is None
    with refused(Code.RULE, naming=["Grace Kim", "hospital account"]):
        issue_link(by=floor.pat, member=floor.member(floor.grace))
    provider.sign_in(browser, "grace")
    assert who_is_in(browser) == floor.grace


def test_a_nurse_promoted_later_must_use_it_too(floor, provider):
    require_it(floor, provider)
    browser, member = floor.browser(floor.maria), floor.member(floor.maria)
    promoted = replace(Details.of(member), access=Access.CHARGE)

    edit_member(by=floor.pat, member=member, details=promoted)

    assert who_is_in(browser) is None


def test_while_it_is_required_a_charge_nurse_takes_by_text_but_decides_on_the_board(
    floor, provider
):
    require_it(floor, provider)
    claimed, declined = floor.post(floor.maria), floor.post(floor.maria, FRI)
    floor.reply(floor.grace, f"TAKE {claimed.number}")
    assert "Confirmed" in floor.text(floor.grace)
    floor.reply(floor.grace, f"UNDO {claimed.number}")
    floor.reply(floor.grace, f"NO {declined.number}")
    floor.clear_texts()
    assert floor.holder(claimed) == floor.maria
    floor.reply(floor.grace, "SHIFTS")
    assert str(claimed.number) in floor.text(floor.grace)
    floor.rules(review_all=True)
    claim = floor.claim(floor.denise, floor.post(floor.linh, THU))
    assert "Approve or deny it here" in floor.text(floor.grace)

    for word in ["APPROVE", "DENY"]:
        floor.reply(floor.grace, f"{word} {claim.request_number}")
        assert "does not allow approvals by text" in floor.text(floor.grace)

    assert floor.status(claim.posting) == "pending"


def test_a_command_turns_it_off_when_the_provider_is_gone(floor, provider, settings):
    require_it(floor, provider)
    settings.OIDC_ISSUER = ""
    with pytest.raises(CheckFailed, match="sso_optional"):
        check_sign_on()

    call_command("sso_optional")

    browser = floor.browser()
    browser.post(issue_link(by=floor.pat, member=floor.member(floor.grace)))
    assert who_is_in(browser) == floor.grace


def test_while_it_is_required_no_page_suggests_a_way_that_is_closed(floor, provider):
    assert "Recovery code" in floor.browser().read("/signin/recover/")
    assert "in ShiftSwap. Sign in with a texted code" in provider.sign_in(floor.browser(), "pat")

    require_it(floor, provider)

    assert "recovery codes do not work" in floor.browser().read("/signin/recover/")
    assert "in ShiftSwap. Ask an administrator" in provider.sign_in(floor.browser(), "pat")
