import time
from datetime import timedelta
from itertools import pairwise

import pytest

from claims.staff.access.links import invite
from claims.swaps.absences.sick_calls import record_sick_call
from notifications.database import database_now
from notifications.models import Attempt
from tests.notifications.test_seeing_it import alive, board, readiness
from tests.support.floor import FRI
from tests.support.installation import eventually


@pytest.fixture
def invited(floor, settings):
    """Forty invitations of two segments each, at one segment a second."""
    settings.SMS_PER_SECOND, settings.ORGANIZATION = 1, "Example General Hospital"
    members = [floor.member(floor.hire(f"Nurse {number}")) for number in range(40)]
    invite(by=floor.pat, unit=floor.unit, members=members)
    floor.wait(seconds=11)


def test_routine_texts_leave_at_the_set_rate_and_waiting_is_no_alarm(floor, twilio, invited):
    floor.wait(seconds=50)
    alive()

    starts = Attempt.objects.order_by("started_at").values_list("started_at", flat=True)
    assert {later - earlier for earlier, later in pairwise(starts[1:])} == {timedelta(seconds=2)}
    assert (len(twilio.sent), readiness()) == (31, (200, "ok"))
    assert "9 texts are waiting to go out, for about 20 s." in board(floor)


def test_a_confirmation_goes_at_once_and_uses_up_its_share(floor, twilio, invited):
    floor.claim(floor.denise, floor.post(floor.maria, FRI))
    assert "Confirmed" in floor.text(floor.denise)

    floor.wait(seconds=20)

    assert sum(len(sms.body) // 161 + 1 for sms in twilio.sent) == pytest.approx(32, abs=1)


def test_urgent_offers_lead_the_line(floor, twilio, invited):
    nurses = [floor.hire(f"Willing {number}", offers=True) for number in range(5)]
    floor.clear_texts()
    before = len(twilio.sent)

    record_sick_call(by=floor.grace, shift=floor.shift(floor.choose(floor.maria, phone=None)))
    assert "Urgent: " in floor.text(nurses[0])

    floor.wait(seconds=8)
    assert ["Urgent" in sms.body for sms in twilio.sent[before : before + 6]] == [True] * 5 + [
        False
    ]


@pytest.mark.logs_errors
def test_a_line_that_stands_still_is_an_alarm(floor, invited):
    floor.set_clock(database_now() + timedelta(minutes=1))
    alive()

    assert readiness() == (
        503,
        "Texts are waiting to go out. The program that sends texts is behind.",
    )


def test_two_workers_share_the_rate_so_a_confirmation_waits_behind_little(installation, twilio):
    twilio.segments_per_second = 1
    installation.environment["SHIFTSWAP_SMS_PER_SECOND"] = ""
    installation.serve("--processes", 1)
    installation.start("worker")
    installation.open_floor(nurses=2, shifts=1)
    phones = installation.everyone_signed_in()
    number = installation.post(phones["Nurse 0"], *installation.shift_ids())
    eventually(lambda: len(installation.query("SELECT 1 FROM notifications_worker")) == 2)
    installation.queue_offers(40)
    eventually(lambda: len(twilio.sent) >= 3)

    phones["Nurse 1"].post(f"/postings/{number}/claim/")

    [confirmation] = eventually(lambda: [sms for sms in twilio.sent if "Confirmed" in sms.body])
    assert confirmation.leaves_at - time.monotonic() < 5  # in Twilio's queue, not in ours
    assert len(twilio.sent) < 40
