"""Seven in the morning: every phone has Open up, and a hundred nurses race for shifts."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from benchmarks.figures import Figure, p95
from benchmarks.hospital import hospital

UNITS, PHONES_A_UNIT = 10, 50
POLL_SECONDS, POLLS = 10, 4
RACES_FROM, RACES_FOR = 20, 10


def measure():
    with hospital(units=UNITS) as site:
        site.serve()
        wait_for_offers(site.installation)
        phones = [
            site.phone(session)
            for unit in site.units
            for session in unit["sessions"][:PHONES_A_UNIT]
        ]
        for phone in phones:
            phone.poll()
            phone.connection.close()  # or it would idle until the server closed it
        races = [race for unit in site.units for race in unit["races"]]
        chance, began, errors = random.Random(7), time.perf_counter() + 2, []

        def at(second, request, *arguments):
            """Its answer, and milliseconds from when it was due, so that no queueing is hidden."""
            time.sleep(max(began + second - time.perf_counter(), 0))
            try:
                return request(*arguments), 1000 * (time.perf_counter() - began - second)
            except (AssertionError, OSError, HTTPException) as error:
                errors.append(error)
                return None, float("inf")

        def keep_polling(phone, first):
            return [at(first + turn * POLL_SECONDS, phone.poll) for turn in range(POLLS)]

        with ThreadPoolExecutor(1000) as pool:
            for phone in phones:
                pool.submit(keep_polling, phone, chance.uniform(0, POLL_SECONDS))
            taps = []
            for turn, (number, racers) in enumerate(chance.sample(races, len(races))):
                second = RACES_FROM + RACES_FOR * turn / len(races)
                taps += [pool.submit(at, second, site.phone(one).claim, number) for one in racers]
        won, waits = zip(*(tap.result() for tap in taps), strict=True)
        assert (len(phones), len(taps), won.count(True)) == (500, 100, len(races))
        memory = sum(process.memory_info().rss for process in site.processes) / 1e6

    yield Figure("Shift change: errors", len(errors), 0)
    yield Figure("Shift change: claim, p95", p95(waits), 500, "ms")
    yield Figure("Shift change: polls put off, of 2,000", sum(one.times_put_off for one in phones))
    yield Figure("Shift change: memory of site and worker", memory, 550, "MB")


def wait_for_offers(installation):
    """Seeding leaves 300 postings whose first offers are all due at once."""
    while installation.query(
        "SELECT 1 FROM pgqueuer WHERE execute_after < now() AND headers->>'job' LIKE 'send_%'"
    ):
        time.sleep(1)
