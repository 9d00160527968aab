"""Times the recurring jobs and the summary. Runs inside `shiftswap shell`, and keeps nothing."""

import json
import time
from functools import partial
from io import StringIO

from django.core.management import call_command
from django.db import transaction

from notifications.queue.registry import all_jobs

ROUNDS = 5


def time_each():
    chores = {name: job.run for name, job in all_jobs().items() if job.every}
    chores["summary"] = partial(call_command, "send_summary", stdout=StringIO())
    print(json.dumps({name: min(map(seconds, [run] * ROUNDS)) for name, run in chores.items()}))


def seconds(run):
    with transaction.atomic():
        began = time.perf_counter()
        run()
        transaction.set_rollback(True)
        return time.perf_counter() - began
