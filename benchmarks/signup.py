"""Sign-up opens, and 60 nurses each make 18 picks within a minute, with the page left open."""

import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from http.client import HTTPException

from benchmarks.figures import Figure, p95
from benchmarks.hospital import hospital

NURSES, WEEKS, PICKS_A_WEEK = 60, 6, 3
SECONDS, POLL_SECONDS = 58, 5
# The unit comes with a sign-up that others have picked from already.
CANCEL_THE_OPEN_ONE = """
from claims.signup.periods import cancel_signup
from claims.staff.changes import OPERATOR
cancel_signup(by=OPERATOR, signup=SignUp.objects.get())
"""


def measure():
    with hospital(units=1, times=2) as site:
        [unit], chance, errors = site.units, random.Random(7), []
        first = date.fromisoformat(unit["first_day"]) + timedelta(weeks=8)
        first -= timedelta(days=first.isoweekday() % 7)
        last = first + timedelta(weeks=WEEKS, days=-1)
        site.installation.python(CANCEL_THE_OPEN_ONE)
        site.installation.run("configure_unit", "Unit 1", "--need", "RN 7a-7p 40")
        site.installation.run(
            "open_signup", "--unit", "Unit 1", "--from", str(first), "--to", str(last)
        )
        site.serve()
        site.wait_for_offers()
        phones = [site.phone(session) for session in unit["nurses"][:NURSES]]
        for phone in phones:
            phone.get("/signup/")
        began = time.perf_counter() + 1

        def pick_shifts(phone, offset, days):
            """Return each pick's milliseconds from when it was due, so no queueing is hidden."""
            step, waits, seen = SECONDS / len(days), [], ""
            picks = [(offset * step + turn * step, day) for turn, day in enumerate(days)]
            polls = [
                (offset * POLL_SECONDS + at, None)
                for at in range(0, SECONDS - POLL_SECONDS, POLL_SECONDS)
            ]
            for second, day in sorted(picks + polls, key=lambda event: event[0]):
                time.sleep(max(began + second - time.perf_counter(), 0))
                try:
                    if day:
                        assert "You picked" in phone.tap(f"/signup/{day}/", part="days")
                        waits.append(1000 * (time.perf_counter() - began - second))
                    elif page := phone.get(f"/signup/?seen={seen}", htmx=True):
                        seen = re.search('data-freshness="(.*?)"', page)[1]
                except (AssertionError, OSError, HTTPException) as error:
                    errors.append(error)
            return waits

        def days_to_pick():
            weekdays = chance.sample(range(7), PICKS_A_WEEK)
            return [first + timedelta(7 * week + day) for week in range(WEEKS) for day in weekdays]

        with ThreadPoolExecutor(NURSES) as pool:
            runs = [
                pool.submit(pick_shifts, phone, chance.random(), days_to_pick()) for phone in phones
            ]
        waits, took = [wait for run in runs for wait in run.result()], time.perf_counter() - began
        [(stored,)] = site.installation.query("SELECT count(*) FROM roster_pick")

    yield Figure(
        "Sign-up: errors, and picks not stored",
        len(errors) + NURSES * WEEKS * PICKS_A_WEEK - stored,
        0,
    )
    yield Figure(f"Sign-up: time for {stored:,} picks", took, 60, "s")
    yield Figure("Sign-up: pick, p95", p95(waits), 500, "ms")
