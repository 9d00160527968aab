"""A running site whose Twilio answers in 50 ms."""

import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from queue import Queue

from tests.support.installation import Installation
from tests.support.twilio import ACCEPT, StandIn

NURSES = 60
TWILIO_SECONDS = 0.05


@dataclass
class Floor:
    installation: Installation
    twilio: StandIn
    phones: dict
    confirmed_at: Queue

    def time_a_claim(self, shift_id):
        """Milliseconds from the start of a claim to its confirmation's arrival at Twilio."""
        number = self.installation.post(self.phones["Nurse 0"], shift_id)
        time.sleep(0.3)  # the claim should not find the worker awake from the posting
        tapped_at = time.perf_counter()
        self.phones[f"Nurse {1 + shift_id % (NURSES - 1)}"].post(f"/postings/{number}/claim/")
        return (self.confirmed_at.get(timeout=300) - tapped_at) * 1000


@contextmanager
def slow_twilio(meanwhile=ACCEPT.meanwhile):
    with StandIn() as twilio:
        answer = replace(ACCEPT, pause=TWILIO_SECONDS, meanwhile=meanwhile)
        twilio.otherwise = lambda: answer
        yield twilio


@contextmanager
def floor_without_a_worker(*, shifts):
    confirmed_at = Queue()

    def note_arrival(sms):
        if "Confirmed" in sms.body:
            confirmed_at.put(time.perf_counter())

    with slow_twilio(note_arrival) as twilio, Installation(**twilio.environment) as installation:
        installation.serve("--no-worker")
        installation.open_floor(nurses=NURSES, shifts=shifts)
        yield Floor(installation, twilio, installation.everyone_signed_in(), confirmed_at)
