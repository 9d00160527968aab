"""Whole errands on a phone. Each `tap` is one tap, so these also hold the tap counts."""

from playwright.sync_api import expect

from claims.swaps.models import Posting
from claims.swaps.too_late import TAKEN
from tests.browser.hands import hold_polls, tap
from tests.support.floor import FRI, MON, NIGHT, WED


def test_post_race_undo_and_claim_again(floor, phone):
    shift = floor.shift(floor.maria)
    maria = phone(floor.maria, "/mine/")
    tap(maria, "Post Wed")
    tap(maria, "Post shift")
    expect(maria.get_by_text("Posted. Still yours until someone takes it.").first).to_be_visible()

    denise, linh = phone(floor.denise), phone(floor.linh)
    hold_polls(linh)
    tap(denise, "Claim Wed")
    expect(denise.locator("article")).to_contain_text("It's yours")
    tap(linh, "Claim Wed")
    expect(linh.locator("article")).to_contain_text(TAKEN)
    expect(linh.locator("#announcer")).to_have_text(TAKEN)
    assert "Confirmed" in floor.text(floor.denise)
    assert floor.texts(floor.linh) == []

    tap(denise, "Undo")
    expect(denise.locator("article")).to_contain_text("You are not working this shift")
    assert floor.holder(shift) == floor.maria

    linh.reload()
    tap(linh, "Claim Wed")
    expect(linh.locator("article")).to_contain_text("It's yours")
    assert floor.holder(shift) == floor.linh


def test_it_all_works_without_javascript(floor, phone):
    posting = floor.post(floor.maria)
    denise = phone(floor.denise, java_script_enabled=False)

    tap(denise, "Claim Wed")

    expect(denise.get_by_role("heading", name="Your shift")).to_be_visible()
    assert floor.holder(posting) == floor.denise


def test_a_trade(floor, phone):
    mine, theirs = floor.shift(floor.maria, WED), floor.shift(floor.denise, FRI)
    maria = phone(floor.maria, "/mine/")
    tap(maria, "Post Wed")
    tap(maria, "Find me a trade")
    tap(maria, "Offer")
    expect(maria.get_by_text("Waiting for Denise Carter to accept")).to_be_visible()

    denise = phone(floor.denise)
    tap(denise, "Review")
    tap(denise, "Accept")

    expect(denise.get_by_text("Trade complete")).to_be_visible()
    assert (floor.holder(mine), floor.holder(theirs)) == (floor.denise, floor.maria)


def test_part_of_a_shift_and_its_approval_in_one_tap(floor, phone):
    floor.shift(floor.denise, WED, NIGHT)
    floor.post(floor.maria, WED)
    denise = phone(floor.denise)
    tap(denise, "that you can't take")
    tap(denise, "Claim part")
    tap(denise, "The end of the shift")
    tap(denise, "Claim Wed 3p")
    expect(denise.get_by_text("Sent to the charge nurse for approval.")).to_be_visible()

    grace = phone(floor.grace, "/board/")
    expect(grace.get_by_text("16 h straight")).to_be_visible()
    tap(grace, "^Approve$")

    expect(grace.get_by_text("Approved. Denise Carter works Wed Mar 3 3p – 7p.")).to_be_visible()
    assert floor.roster()[:2] == [
        "Maria Lopez: Wed Mar 3 7a – 3p",
        "Denise Carter: Wed Mar 3 3p – 7p",
    ]


def test_a_sick_call_in_three_taps(floor, phone):
    floor.shift(floor.maria, MON, NIGHT)
    grace = phone(floor.grace, "/board/")

    tap(grace, "Maria Lopez")
    tap(grace, "Record a sick call")
    tap(grace, "Open the shift")

    expect(grace.get_by_role("heading", name="Open shift")).to_be_visible()
    expect(grace.get_by_label("Call Denise")).to_have_attribute("href", f"tel:{floor.denise.phone}")
    assert Posting.with_trades.get(status="open").absent == floor.maria
