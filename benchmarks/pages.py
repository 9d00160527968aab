"""Queries and CPU for the pages and the claim, on one floor with 30 postings."""

from functools import partial

from benchmarks.costs import REQUESTS, bare_batch, page_batch, turn_about, win
from benchmarks.figures import Figure
from benchmarks.hospital import hospital

IN_BARE_VIEWS = {
    "Open": 3,
    "My shifts": 4,
    "Board": 5,
    "Find me a trade": 12,
    "Schedule": 12,
    "A winning claim": 3.5,
    "House": 12,
}


def measure():
    with hospital(units=1) as floor:
        floor.serve("--no-worker", "--processes", 1)
        reader = floor.phone_of("reader")
        assert reader.get("/").count('id="posting-') == 30

        yield Figure("Open: queries", len(floor.queries_of(lambda: reader.get("/"))), 10)
        yield Figure("An unchanged poll: queries", queries_of_unchanged_poll(floor, reader), 3)
        for name, batch in REQUESTS.items():
            yield from against_the_bare_view(floor, name, batch)
        number, taker = floor.units[0]["claims"][0]
        queries = floor.queries_of(lambda: win(floor.phone(taker), number))
        yield Figure("A winning claim: queries", len(queries), 25)
    with hospital(units=12, in_use=1) as house:
        house.serve("--no-worker", "--processes", 1)
        batch = partial(page_batch, path="/house/", as_the="supervisor")
        yield from against_the_bare_view(house, "House", batch)


def against_the_bare_view(site, name, batch):
    bare, warm = turn_about(partial(bare_batch, site), partial(batch, site))
    what = f"{name}: CPU ({warm.cpu:.1f} ms to {bare.cpu:.1f})"
    yield Figure(what, warm.cpu / bare.cpu, IN_BARE_VIEWS[name], "×")
    bare, cold = turn_about(partial(bare_batch, site), partial(batch, site, cold=True), rounds=4)
    yield Figure(f"{name}: with cold caches", cold.cpu / bare.cpu, unit="×")


def queries_of_unchanged_poll(floor, phone):
    for _ in range(2):  # the minute may turn during one try
        phone.poll()
        before, queries = dict(phone.on_screen), floor.queries_of(phone.poll)
        if phone.on_screen == before:  # which only an empty answer leaves as it was
            return len(queries)
    raise AssertionError("polls are never answered with nothing")
