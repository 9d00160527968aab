"""Queries and CPU for the pages and the claim, on one floor with 30 postings."""

from benchmarks.costs import BATCHES, REQUESTS, least, page_batch, win
from benchmarks.figures import Figure
from benchmarks.hospital import hospital

CPU_TARGETS = {"Open": 20, "Board": 40, "A winning claim": 20}


def measure():
    with hospital(units=1) as floor:
        floor.serve("--no-worker")
        [unit] = floor.units
        reader = floor.phone(unit["reader"])
        assert reader.get("/").count('id="posting-') == 30

        yield Figure("Open: queries", len(floor.queries_of(lambda: reader.get("/"))), 10)
        yield Figure("An unchanged poll: queries", queries_of_unchanged_poll(floor, reader), 3)
        trades = page_batch(floor, f"/shifts/{unit['readers_shift']}/trades/")
        yield Figure("Find me a trade: time", trades.elapsed, 300, "ms")
        for name, target in CPU_TARGETS.items():
            cost = least(REQUESTS[name](floor) for _ in range(BATCHES))
            yield Figure(f"{name}: CPU", cost.cpu, target, "ms")
        number, taker = unit["claims"][0]
        queries = floor.queries_of(lambda: win(floor.phone(taker), number))
        yield Figure("A winning claim: queries", len(queries), 25)


def queries_of_unchanged_poll(floor, phone):
    for _ in range(2):  # the minute may turn during one try
        phone.poll()
        before, queries = dict(phone.on_screen), floor.queries_of(phone.poll)
        if phone.on_screen == before:  # which only an empty answer leaves as it was
            return len(queries)
    raise AssertionError("polls are never answered with nothing")
