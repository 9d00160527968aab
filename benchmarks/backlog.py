"""One worker comes back to a great backlog, while nurses go on claiming."""

import time
from collections import Counter

import psutil

from benchmarks.figures import Figure
from benchmarks.floor import floor_without_a_worker

BACKLOG, MOST_CLAIMS = 18_800, 100
GIVE_UP_SECONDS = 900

STILL_WAITING = """
SELECT 1 FROM notifications_message WHERE status IN ('queued', 'sending') AND kind = 'offer' LIMIT 1
"""


def measure():
    with floor_without_a_worker(shifts=MOST_CLAIMS) as floor:
        installation, waits, sizes = floor.installation, [], []
        installation.queue_offers(BACKLOG)
        shift_ids = installation.shift_ids()

        began = time.perf_counter()
        worker = installation.start("worker")
        installation.wait_for_worker()
        while installation.query(STILL_WAITING) and time.perf_counter() - began < GIVE_UP_SECONDS:
            if shift_ids:
                waits.append(floor.time_a_claim(shift_ids.pop()))
            sizes.append(psutil.Process(worker.pid).memory_info().rss / 1e6)
            time.sleep(2)
        took = time.perf_counter() - began
        copies = Counter(sms.body for sms in floor.twilio.sent)

    wrong = sum(copies[f"Offer {n}"] != 1 for n in range(BACKLOG))
    yield Figure(f"Draining a backlog of {BACKLOG:,} texts", took, 240, "s")
    yield Figure("Of those, lost or doubled", wrong, 0)
    yield Figure("A fresh confirmation meanwhile, slowest", max(waits), 2000, "ms")
    yield Figure("The worker's memory meanwhile, peak", max(sizes), 150, "MB")
