"""How long after a tap the winner's confirmation reaches Twilio."""

from benchmarks.figures import Figure, p95
from benchmarks.floor import floor_without_a_worker

CLAIMS = 100


def measure():
    with floor_without_a_worker(shifts=CLAIMS) as floor:
        floor.installation.start("worker")
        floor.installation.wait_for_worker()
        waits = [floor.time_a_claim(shift_id) for shift_id in floor.installation.shift_ids()]
    yield Figure("Claim to Twilio's door, p95", p95(waits), 250, "ms")
