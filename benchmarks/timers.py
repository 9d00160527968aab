"""How late timers fire while a great many others wait."""

from benchmarks.figures import Figure, p95
from tests.support import alarm_clock
from tests.support.alarm_clock import rings, set_alarms
from tests.support.installation import Installation, eventually

PARKED, DUE, SPREAD_SECONDS = 100_000, 500, 30
DAY = 86_400


def measure():
    with Installation(**alarm_clock.ENVIRONMENT) as installation:
        installation.start("worker")
        eventually(lambda: "worker started" in installation.log)
        set_alarms(installation, f"range({DAY}, {DAY} + {PARKED} * 30, 30)")
        scattered = f"[2 + {SPREAD_SECONDS} * (n * 0.618034 % 1) for n in range({DUE})]"
        set_alarms(installation, scattered)
        eventually(lambda: len(rings(installation)) >= DUE, within=300)
        lateness = [late * 1000 for _, late in rings(installation)]
    yield Figure(f"Timer lateness beside {PARKED:,} parked, p95", p95(lateness), 250, "ms")
