"""A running site whose Twilio answers in 50 ms."""

import time
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from queue import Queue

from tests.support.installation import Installation
from tests.support.twilio import ACCEPT, StandIn

NURSES = 60
TWILIO_SECONDS = 0.05


@dataclass
class Floor:
    installation: Installation
    twilio: StandIn
    phones: dict = field(default_factory=dict)
    confirmed_at: Queue = field(default_factory=Queue)

    def note_arrival(self, sms):
        if "Confirmed" in sms.body:
            self.confirmed_at.put(time.perf_counter())

    def time_a_claim(self, shift_id):
        """Milliseconds from the start of her request to her confirmation's arrival at Twilio."""
        number = self.installation.post(self.phones["Nurse 0"], shift_id)
        time.sleep(0.3)  # the claim should not find the worker awake from the posting
        tapped_at = time.perf_counter()
        self.phones[f"Nurse {1 + shift_id % (NURSES - 1)}"].post(f"/postings/{number}/claim/")
        return (self.confirmed_at.get(timeout=300) - tapped_at) * 1000


@contextmanager
def floor_without_a_worker(*, shifts):
    with StandIn() as twilio, Installation(**twilio.environment) as installation:
        floor = Floor(installation, twilio)
        answer = replace(ACCEPT, pause=TWILIO_SECONDS, meanwhile=floor.note_arrival)
        twilio.otherwise = lambda: answer
        installation.serve("--no-worker")
        installation.open_floor(nurses=NURSES, shifts=shifts)
        floor.phones = installation.everyone_signed_in()
        yield floor
