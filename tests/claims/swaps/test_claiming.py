import pytest
from django.db import IntegrityError, transaction

from claims.roster.models import Shift
from claims.staff.models import Event
from claims.staff.refusals import Code
from claims.swaps.claims import _take
from claims.swaps.models import Claim
from claims.swaps.postings import withdraw_posting
from claims.swaps.too_late import TAKEN
from notifications.database import database_now
from notifications.models import Message, QueuedJob
from tests.support.floor import FRI, MON, NIGHT, TUE, WED
from tests.support.refusals import refused


def test_the_winner_is_confirmed_and_the_poster_is_told(floor):
    posting = floor.post(floor.maria, WED, NIGHT)

    floor.claim(floor.denise, posting)

    assert floor.holder(posting) == floor.denise
    assert floor.text(floor.denise) == (
        "4 West: Confirmed. You work Wed Mar 3 7p-Thu 7a (RN) for Maria Lopez. "
        f"Mistake? Reply UNDO {posting.number} by 9:10a."
    )
    assert floor.text(floor.maria) == (
        "4 West: Denise Carter took your Wed Mar 3 7p-Thu 7a shift. "
        "They can undo it until 9:10a. We will text you if they do."
    )


def test_the_loser_reads_that_it_is_taken_and_gets_no_text(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)

    page = floor.browser(floor.linh).tap(f"/postings/{posting.number}/claim/")

    assert TAKEN in page
    assert floor.texts(floor.linh) == []


def test_a_second_tap_says_it_is_already_yours_and_sends_nothing_more(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)

    with refused(Code.ALREADY_DONE):
        floor.claim(floor.denise, posting)

    assert Claim.objects.count() == 1
    assert len(floor.texts(floor.denise)) == 1


def test_the_conditional_update_changes_a_row_once_with_no_other_protection(floor):
    posting = floor.post(floor.maria)

    assert [_take(posting, database_now()) for _ in range(3)] == [True, False, False]


def test_another_roles_shift_cannot_be_taken(floor):
    posting = floor.post(floor.maria)

    with refused(Code.RULE, naming=["RN", "CNA"]):
        floor.claim(floor.keisha, posting)
    assert floor.status(posting) == "open"


def test_nobody_claims_their_own_shift_or_another_units(floor):
    posting = floor.post(floor.maria)

    with refused(Code.NOT_OFFERED, saying="your own shift"):
        floor.claim(floor.maria, posting)
    with refused(Code.NOT_YOURS):
        floor.claim(floor.outsider, posting)


@pytest.mark.parametrize(
    ("scheduled", "offered", "allowed"),
    [
        ("07:00-19:00", "11:00-23:00", False),
        ("07:00-15:00", "15:00-19:00", True),
        ("07:00-15:30", "15:00-19:00", True),
        ("07:00-15:31", "15:00-19:00", False),
        ("15:00-19:00", "07:00-15:30", True),
        ("15:00-15:30", "15:00-15:30", False),
    ],
)
def test_shifts_may_touch_or_share_a_handover_but_not_overlap(floor, scheduled, offered, allowed):
    floor.shift(floor.denise, WED, scheduled)
    posting = floor.post(floor.maria, WED, offered)

    page = floor.browser(floor.denise).tap(f"/postings/{posting.number}/claim/")

    assert floor.holder(posting) == (floor.denise if allowed else floor.maria)
    assert ("Already scheduled" in page) != allowed


def test_a_clash_on_the_nurses_other_unit_counts(floor):
    floor.also_works_on(floor.other_unit, floor.denise)
    floor.shift(floor.denise, WED, "11:00-23:00", unit=floor.other_unit)
    posting = floor.post(floor.maria)

    with refused(Code.OVERLAP, naming="Wed Mar 3 11a – 11p"):
        floor.claim(floor.denise, posting)


def test_the_database_itself_refuses_an_overlap(floor):
    floor.shift(floor.denise, WED, "11:00-23:00")
    other = floor.shift(floor.maria)

    with pytest.raises(IntegrityError, match="nobody_in_two_places"), transaction.atomic():
        Shift.objects.filter(pk=other.pk).update(holder=floor.denise)


def test_the_deadline_holds_though_no_timer_has_run(floor):
    posting = floor.post(floor.maria)
    floor.set_clock(posting.starts_at)

    with refused(Code.TOO_LATE, naming="expired"):
        floor.claim(floor.denise, posting)
    assert floor.holder(posting) == floor.maria


def test_a_vacancy_can_be_taken_after_it_starts_but_then_not_undone(floor):
    posting = floor.vacancy(MON, "07:00-19:00")

    floor.claim(floor.denise, posting)

    assert floor.text(floor.denise) == "4 West: Confirmed. You work Mon Mar 1 9a-7p (RN)."
    assert (
        floor.text(floor.grace) == "4 West: Denise Carter took the open RN Mon Mar 1 9a-7p shift."
    )
    with refused(Code.TOO_LATE, naming="charge nurse"):
        floor.undo(floor.denise, posting)


def test_a_charge_nurse_gets_one_text_as_either_giver_or_taker(floor):
    floor.claim(floor.denise, floor.post(floor.grace, TUE))
    assert "took your" in floor.text(floor.grace)

    floor.claim(floor.grace, floor.vacancy(WED))
    assert "Confirmed" in floor.text(floor.grace)


def test_the_claim_its_history_texts_and_timers_commit_together_or_not_at_all(floor, monkeypatch):
    posting = floor.post(floor.maria)

    def state():
        jobs = set(QueuedJob.objects.values_list("dedupe_key", flat=True))
        return jobs, Event.objects.count(), Message.objects.count(), Claim.objects.count()

    def fail(*_):
        raise RuntimeError("the last write fails")

    before = state()
    monkeypatch.setattr("notifications.outbox.arm", fail)
    with pytest.raises(RuntimeError):
        floor.claim(floor.denise, posting)

    assert state() == before
    assert (floor.holder(posting), floor.status(posting)) == (floor.maria, "open")


def test_with_twilio_down_the_claim_stands_and_the_text_goes_later(floor, twilio):
    posting = floor.post(floor.maria)
    twilio.stop()

    page = floor.browser(floor.denise).tap(f"/postings/{posting.number}/claim/")
    floor.wait(minutes=3)

    assert "Your shift Picked up from Maria Lopez" in page
    assert twilio.sent == []
    twilio.start()
    floor.wait(minutes=1)
    assert "Confirmed" in floor.text(floor.denise)


def test_a_restored_tab_does_not_claim_again_after_an_undo(floor):
    posting = floor.post(floor.maria)
    browser, claim = floor.browser(floor.denise), f"/postings/{posting.number}/claim/"
    form = browser.form("/", claim)
    browser.tap(claim, form)
    floor.undo(floor.denise, posting)
    floor.wait(hours=5)

    page = browser.tap(claim, form)

    assert "already sent" in page
    assert floor.holder(posting) == floor.maria


def test_a_lost_claim_is_not_won_later_by_a_replay(floor):
    posting = floor.post(floor.maria)
    browser, claim = floor.browser(floor.linh), f"/postings/{posting.number}/claim/"
    form = browser.form("/", claim)
    floor.claim(floor.denise, posting)
    browser.tap(claim, form)
    floor.undo(floor.denise, posting)

    browser.tap(claim, form)

    assert floor.holder(posting) == floor.maria


def test_each_refusal_of_a_claim_has_its_own_code(floor):
    def assert_refused(person, posting, code):
        with refused(Code(code)):
            floor.claim(person, posting)

    posting, withdrawn, late = (floor.post(floor.maria, day) for day in (WED, FRI, TUE))
    withdraw_posting(by=floor.maria, posting=withdrawn)
    floor.shift(floor.grace, WED, "11:00-23:00")

    assert_refused(floor.outsider, posting, "not_yours")
    assert_refused(floor.maria, posting, "not_offered")
    assert_refused(floor.keisha, posting, "rule")
    assert_refused(floor.grace, posting, "overlap")
    assert_refused(floor.denise, withdrawn, "withdrawn")
    floor.claim(floor.denise, posting)
    assert_refused(floor.denise, posting, "already_done")
    assert_refused(floor.linh, posting, "taken")
    floor.set_clock(late.starts_at)
    assert_refused(floor.linh, late, "too_late")
