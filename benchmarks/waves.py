"""What waves of offers cost on a large unit, and whether a sick call waits behind them."""

import time
from statistics import median

from benchmarks.figures import Figure
from benchmarks.floor import slow_twilio
from tests.support.installation import ROOT, Installation, Phone, eventually

CALLS = 3
WAVES_DUE_IN = """
UPDATE pgqueuer SET execute_after = now() + %s::interval
WHERE entrypoint = 'unhurried' AND status = 'queued'
"""
UNPOSTED = """
SELECT shift.id FROM roster_shift shift JOIN staff_unit unit ON unit.id = unit_id
WHERE unit.name = 'Large' AND NOT EXISTS (SELECT FROM claims_posting WHERE shift_id = shift.id)
  AND starts_at < now() + interval '48 hours'
ORDER BY shift.id DESC
"""


def measure():
    paced = {"SHIFTSWAP_SMS_PER_SECOND": "1", "PYTHONPATH": str(ROOT)}
    with slow_twilio() as twilio, Installation(**twilio.environment, **paced) as installation:
        installation.serve("--no-worker")
        costs = installation.python(
            "from benchmarks.busy_unit import compare; compare()", timeout=900
        )
        small, large = map(float, costs.split())
        yield Figure("All waves: 60 staff, 30 postings", small * 1000, unit="ms")
        yield Figure("At ten times the staff and postings, against that", large / small, 10, "×")

        installation.query(WAVES_DUE_IN, "1 hour")
        installation.start("worker")
        installation.wait_for_worker()
        [(phone,)] = installation.query("SELECT phone FROM staff_person WHERE name = 'Large 0'")
        charge = Phone(installation.run("signin_link", phone).strip())
        shift_ids = iter([pk for (pk,) in installation.query(UNPOSTED)][::9])

        def time_a_sick_call():
            shift_id, before, began = next(shift_ids), len(twilio.sent), time.monotonic()
            charge.post(f"/shifts/{shift_id}/sick/")
            first, *_ = eventually(
                lambda: [sms for sms in twilio.sent[before:] if "Urgent" in sms.body]
            )
            charge.post(f"/shifts/{shift_id}/cancel/")  # so the rest of its offers are dropped
            return first.leaves_at - began

        def after_a_pause(seconds):
            time.sleep(seconds)
            return time_a_sick_call()

        def with_the_waves_due():
            installation.query(WAVES_DUE_IN, "0")
            took = after_a_pause(1)
            installation.query(WAVES_DUE_IN, "1 hour")
            time.sleep(5)
            return took

        idle = median(after_a_pause(6) for _ in range(CALLS))
        busy = median(with_the_waves_due() for _ in range(CALLS))
    yield Figure("Sick call to its first offer, 600 staff, idle", idle * 1000, unit="ms")
    yield Figure("With 300 ordinary waves due, against that", busy / idle, 2, "×")
