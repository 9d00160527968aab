"""Queries and CPU for the pages and the claim, on one floor with 30 postings."""

from benchmarks.costs import cost_of_claims, cost_of_page, win
from benchmarks.figures import Figure
from benchmarks.hospital import hospital


def measure():
    with hospital(units=1) as floor:
        floor.serve("--no-worker")
        [unit] = floor.units
        reader = floor.phone(unit["reader"])
        assert reader.get("/").count('id="posting-') == 30

        yield Figure("Open, 30 postings: queries", len(floor.queries_of(lambda: reader.get("/"))), 10)
        yield Figure("Open: CPU", cost_of_page(floor, unit["reader"], "/").cpu_ms, 20, "ms")
        yield Figure("Board: CPU", cost_of_page(floor, unit["charge"], "/board/").cpu_ms, 40, "ms")
        yield Figure("An unchanged poll: queries", queries_of_unchanged_poll(floor, reader), 3)

        trades = f"/shifts/{unit['readers_shift']}/trades/"
        search = cost_of_page(floor, unit["reader"], trades, requests=20)
        yield Figure("Find me a trade: median time", search.median_ms, 300, "ms")

        yield Figure("A winning claim: CPU", cost_of_claims(floor).cpu_ms, 20, "ms")
        number, taker = unit["claims"][0]
        queries = floor.queries_of(lambda: win(floor.phone(taker), number))
        yield Figure("A winning claim: queries", len(queries), 20)


def queries_of_unchanged_poll(floor, phone):
    for _ in range(2):  # the minute may turn during one try
        phone.poll()
        seen, queries = phone.seen, floor.queries_of(phone.poll)
        if phone.seen == seen:  # which only an empty answer leaves as it was
            return len(queries)
    raise AssertionError("polls are never answered with nothing")
