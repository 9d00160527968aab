"""Until Twilio is set up, texts are printed, and the server's output must sign nobody in."""

import re

import pytest

from claims.staff.access.links import invite
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from notifications.models import Message
from tests.support.floor import MON
from tests.support.hospital import who_is_in
from tests.support.refusals import refused


@pytest.fixture
def remove_twilio(settings):
    console = {"sms": "notifications.channels.sms.console.ConsoleSender"}
    return lambda: setattr(settings, "SENDERS", settings.SENDERS | console)


def test_no_code_is_issued(floor, remove_twilio, capsys):
    remove_twilio()
    browser = floor.browser()

    page = browser.tap("/signin/", {"phone": floor.pat.phone})
    floor.work()

    assert "Texts are not set up" in page
    assert "Text me a code" not in page
    assert (Message.objects.count(), capsys.readouterr().out) == (0, "")


def test_a_code_or_link_that_was_already_waiting_is_not_printed(floor, remove_twilio, capsys):
    browser = floor.browser()
    browser.post("/signin/", {"phone": floor.pat.phone})
    code = re.search(r"\d{6}", Message.objects.get().body)[0]
    invite(by=floor.pat, unit=floor.unit, members=[floor.member(floor.maria)])

    remove_twilio()
    floor.work()
    browser.post("/signin/code/", {"code": code})

    printed = capsys.readouterr().out
    assert printed.count("Text to") == 2
    assert code not in printed
    assert "/link/" not in printed
    assert who_is_in(browser) is None


def test_no_invitation_is_made(floor, remove_twilio):
    remove_twilio()

    with refused(Code.UNREACHABLE):
        invite(by=floor.pat, unit=floor.unit)


def test_a_printed_text_shows_only_the_end_of_any_phone_number(floor, remove_twilio, capsys):
    remove_twilio()

    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, MON, "11:00-19:00"))
    floor.work()

    printed = capsys.readouterr().out
    assert "Text to ...0101: 4 West: " in printed
    assert re.search(r"Mon Mar 1 11a-7p .* first: \.\.\.010\d\.", printed)
    assert "555" not in printed
