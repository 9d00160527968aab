import time
from datetime import timedelta

from django.conf import settings

from notifications.database import database_now
from notifications.queue.timers import arm, job


@job("ring")
def ring(*, due):
    if (settings.DATA_DIR / "jammed").exists():
        raise RuntimeError("The bell is jammed")
    while (settings.DATA_DIR / "muffled").exists():
        time.sleep(0.05)
    print(f"rang {due} {database_now().timestamp() - due}", flush=True)


def set_alarms(seconds_from_now):
    now = database_now()
    times = [now + timedelta(seconds=seconds) for seconds in seconds_from_now]
    arm(*(ring.timer(at, f"alarm:{n:06}", due=at.timestamp()) for n, at in enumerate(times)))


JOBS = [ring]
