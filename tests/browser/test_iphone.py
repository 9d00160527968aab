"""A nurse's main errands work in WebKit too."""

import re
import sys

import pytest

from claims.roster.models import Pick
from claims.swaps.absences.sick_calls import record_sick_call
from tests.support import signups
from tests.support.floor import TUE, WED
from tests.support.webkit import iphone

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="WebKitGTK's driver needs Linux")


@pytest.fixture
def denise(committed_floor, live_server, tmp_path):
    with iphone(live_server.url, tmp_path) as phone:
        yield phone


def test_sign_in_refresh_claim_undo_call_off_and_pick(staffed_floor, denise):
    floor = staffed_floor
    own_shift = floor.shift(floor.denise, TUE)
    signups.Period(floor, days=1)
    floor.clear_texts()

    denise.open("/")
    denise.find("[name=phone]").send_keys(floor.denise.phone)
    denise.tap("Text me a code")
    denise.find("#code").send_keys(re.search(r"\d{6}", floor.text(floor.denise))[0])
    denise.tap("Sign in")
    denise.find("main", "No open shifts for you right now")
    denise.run("window.neverReloaded = true")

    posting = floor.post(floor.maria, WED)
    denise.tap("Claim Wed")  # The page's own timer has to bring this card.
    denise.find("article", "It's yours")
    assert "Confirmed" in floor.text(floor.denise)
    denise.tap("Undo")
    denise.find("article", "You are not working this shift")
    assert (floor.holder(posting), denise.run("return window.neverReloaded")) == (floor.maria, True)

    denise.tap("My shifts", within=".tabs")
    denise.tap("Can't come in")
    denise.tap("Send my call-off")
    denise.find("h2", "Waiting for the charge nurse")
    record_sick_call(by=floor.grace, shift=own_shift)
    denise.find("h2", "You are off")

    denise.tap("My shifts", within=".tabs")
    denise.tap("Sign up for")
    denise.tap("", within=f"#day-{signups.MON}")
    denise.find("#standing", "1 shift")
    assert Pick.objects.get().person == floor.denise
    assert denise.run("return document.documentElement.scrollWidth <= innerWidth")
