import re

import pytest

from claims.staff.models import Access, Event
from claims.staff.refusals import Code
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.claims import WAS_DENIED
from claims.swaps.postings import withdraw_posting
from tests.support.floor import MON, NIGHT, TUE, WED
from tests.support.refusals import refused

AFTERNOON = "15:00-19:00"


@pytest.fixture
def claim(floor):
    """Denise wants the four hours before a night shift. Grace is in charge, and on duty."""
    floor.shift(floor.grace, MON)
    floor.shift(floor.denise, WED, NIGHT)
    return floor.claim(floor.denise, floor.post(floor.maria, WED, AFTERNOON))


def test_a_flagged_claim_wins_the_posting_and_waits_with_nothing_confirmed(floor, claim):
    number = claim.request_number

    assert (floor.status(claim.posting), floor.holder(claim.posting)) == ("pending", floor.maria)
    assert floor.text(floor.denise) == (
        "4 West: Your claim on Wed Mar 3 3p-7p needs the charge nurse's approval. "
        "The shift is not yours yet."
    )
    assert "It is still yours until the charge nurse approves." in floor.text(floor.maria)
    assert floor.text(floor.grace) == (
        "4 West: Denise Carter wants Wed Mar 3 3p-7p. 16 h straight, Wed Mar 3 3p - Thu 7a. "
        f"Reply APPROVE {number} or DENY {number}"
    )
    assert floor.texts(floor.pat) == []
    assert "not yours yet" in floor.browser(floor.denise).read("/mine/")
    with refused(Code.TAKEN):
        floor.claim(floor.linh, claim.posting)


def test_the_board_shows_reasons_and_hours_and_one_tap_approves(floor, claim):
    browser, action = (
        floor.browser(floor.grace),
        floor.url(f"requests/{claim.request_number}/approve/"),
    )
    assert "Their week: 12 h → 16 h 16 h straight" in browser.read("/board/")
    floor.clear_texts()

    browser.post(action, browser.form("/board/", action))

    assert floor.holder(claim.posting) == floor.denise
    assert "Confirmed" in floor.text(floor.denise)
    assert "Denise Carter took your" in floor.text(floor.maria)


@pytest.mark.parametrize(
    ("word", "holder"),
    [("approve", "denise"), ("Deny", "maria"), ("Approved", "denise"), ("Sorry, denied", "maria")],
)
def test_a_charge_nurse_can_decide_by_text(floor, claim, word, holder):
    floor.clear_texts()

    floor.reply(floor.grace, f"{word} #{claim.request_number}.")

    assert floor.holder(claim.posting) == getattr(floor, holder)
    assert "Denise Carter's claim on Wed Mar 3 3p-7p." in floor.text(floor.grace)


@pytest.mark.parametrize(
    "typed",
    ["Approved", "not approved {}", "approved {}?", "yes {}", "No {}", "ok", "deny {} sick"],
)
def test_any_other_answer_decides_nothing_and_gets_instructions_each_time(floor, claim, typed):
    floor.clear_texts()

    for _ in range(4):
        floor.reply(floor.grace, typed.format(claim.request_number))
        assert re.search("[Rr]eply (APPROVE|DENY)", floor.text(floor.grace))
    assert floor.status(claim.posting) == "pending"


def test_denial_reopens_the_posting(floor, claim):
    floor.clear_texts()

    deny_claim(by=floor.grace, claim=claim)

    assert "was not approved. You are not working that shift." in floor.text(floor.denise)
    assert "You still work that shift." in floor.text(floor.maria)
    assert floor.claim(floor.linh, claim.posting).status == "held"


def test_a_late_approve_cannot_approve_someone_else(floor, claim):
    floor.undo(floor.denise, claim.posting)
    floor.shift(floor.linh, WED, NIGHT)
    floor.claim(floor.linh, claim.posting)
    floor.clear_texts()

    floor.reply(floor.grace, f"APPROVE {claim.request_number}")

    assert "no longer waiting" in floor.text(floor.grace)
    assert floor.holder(claim.posting) == floor.maria


def test_deciding_twice_does_nothing_more(floor, claim):
    approve_claim(by=floor.grace, claim=claim)

    with refused(Code.ALREADY_DONE):
        approve_claim(by=floor.pat, claim=claim)
    with refused(Code.CHANGED, naming="approved"):
        deny_claim(by=floor.pat, claim=claim)


def test_only_the_units_charge_nurses_decide(floor, claim):
    for person in [floor.linh, floor.outsider]:
        with refused(Code.NOT_YOURS):
            approve_claim(by=person, claim=claim)
        floor.reply(person, f"APPROVE {claim.request_number}")
        assert "You have no request number" in floor.text(person)


def test_declining_a_shift_with_a_pending_claim_does_not_say_that_it_is_won(floor, claim):
    floor.clear_texts()

    floor.reply(floor.denise, f"NO {claim.posting_id}")

    assert "is waiting for approval. To withdraw it, use UNDO" in floor.text(floor.denise)
    assert floor.status(claim.posting) == "pending"


@pytest.mark.parametrize("is_giver", [True, False])
def test_nobody_approves_a_swap_that_they_are_in(floor, is_giver):
    floor.rules(review_all=True)
    floor.shift(floor.grace, MON)
    giver, taker = (floor.grace, floor.maria) if is_giver else (floor.maria, floor.grace)
    claim = floor.claim(taker, floor.post(giver))

    with refused(Code.OWN_CHANGE):
        approve_claim(by=floor.grace, claim=claim)
    assert "APPROVE" not in floor.text(floor.grace)
    assert "APPROVE" in floor.text(floor.pat)


def test_it_is_judged_again_and_the_approver_must_see_what_is_new(floor, claim):
    floor.shift(floor.denise, TUE, "18:00-06:00")

    with refused(Code.CHANGED, saying="has new warnings"):
        approve_claim(by=floor.grace, claim=claim)

    assert "Only 9 h rest after" in floor.browser(floor.grace).read("/board/")


def test_a_firm_rule_broken_since_needs_a_reason_which_is_recorded(floor, claim):
    floor.shift(floor.denise, WED, "07:00-11:00")
    browser, action = (
        floor.browser(floor.grace),
        floor.url(f"requests/{claim.request_number}/approve/"),
    )

    assert "deny it or give a reason" in browser.tap(action, browser.form("/board/", action))
    browser.post(action, browser.form("/board/", action) | {"reason": "Snowstorm"})

    assert floor.holder(claim.posting) == floor.denise
    assert Event.objects.get(kind="approved").private.endswith("Reason: Snowstorm")


def test_an_overlap_is_never_approved(floor, claim):
    floor.shift(floor.denise, WED, "14:00-18:00")

    with refused(Code.OVERLAP, naming="Wed Mar 3 2p – 6p"):
        approve_claim(by=floor.grace, claim=claim, reason="Snowstorm")


def test_an_unanswered_request_goes_to_every_charge_nurse_after_half_an_hour(floor, claim):
    ruth = floor.hire("Ruth Abebe", access=Access.CHARGE)
    floor.clear_texts()
    floor.wait(minutes=29)
    assert floor.texts(ruth) == []

    floor.wait(minutes=1)

    for person in [floor.grace, floor.pat, ruth]:
        assert "Still waiting: Denise Carter wants" in floor.text(person)


def test_an_unanswered_request_lapses_at_the_start_with_everyone_told(floor, claim):
    floor.wait_until(floor.at(WED, "14:59"))
    floor.clear_texts()

    floor.wait(minutes=1)

    assert (floor.status(claim.posting), floor.holder(claim.posting)) == ("expired", floor.maria)
    assert "not approved in time. You are not working that shift." in floor.text(floor.denise)
    assert "You still work that shift." in floor.text(floor.maria)
    assert "Maria Lopez still works it." in floor.text(floor.grace)


def test_a_request_cannot_be_approved_past_the_start_though_no_timer_has_run(floor, claim):
    floor.set_clock(floor.at(WED, "15:00"))

    with refused(Code.TOO_LATE, saying="has expired"):
        approve_claim(by=floor.grace, claim=claim)


def test_a_pending_claim_can_be_taken_back_at_any_time(floor, claim):
    floor.wait(days=1)

    floor.undo(floor.denise, claim.posting)

    assert floor.status(claim.posting) == "open"
    assert "Needs approval" not in floor.browser(floor.grace).read("/board/")


def test_withdrawing_ends_a_pending_claim_and_its_request(floor, claim):
    withdraw_posting(by=floor.maria, posting=claim.posting)
    floor.wait(hours=1)

    pending, ended = floor.texts(floor.denise)
    assert "The shift is not yours yet." in pending
    assert "You are not working that shift." in ended
    assert floor.texts(floor.grace) == []


def test_only_the_denied_nurses_card_says_that_it_was_denied(floor, claim):
    deny_claim(by=floor.grace, claim=claim)

    assert WAS_DENIED in floor.browser(floor.denise).read("/")
    floor.shift(floor.linh, WED, NIGHT)  # so that the rules say the same of Linh
    assert WAS_DENIED not in floor.browser(floor.linh).read("/")
