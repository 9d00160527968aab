"""CPU for the main pages and the claim, against an earlier release that is measured turn about."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.costs import REQUESTS, Cost, page_batch, turn_about, win
from benchmarks.figures import Figure
from benchmarks.hospital import Hospital, Phone, hospital
from benchmarks.release import RELEASE, exported

AT_MOST = {
    "Open": 1.1,
    "My shifts": 1.1,
    "Board": 0.75,
    "Find me a trade": 1.1,
    "Schedule": 1.1,
    "A winning claim": 0.75,
    "House": 0.75,
}
STATEMENTS_IN_A_CLAIM = 18 + 2  # The orientee and the sign-up each add one.
SHIFTS = "SELECT unit_id, role_id, holder_id, starts_at, ends_at FROM roster_shift ORDER BY id"
POSTINGS = "SELECT number, shift_id FROM claims_posting ORDER BY number"


def measure() -> Iterator[Figure]:
    with exported(RELEASE) as release:
        with side_by_side(release, units=1) as (floor, released):
            reader = floor.phone_of("reader")
            assert reader.get("/").count('id="posting-') == 30

            yield Figure("Open: queries", len(floor.queries_of(lambda: reader.get("/"))), 10)
            yield Figure("An unchanged poll: queries", queries_of_unchanged_poll(floor, reader), 3)
            yield open_count_alone(floor)
            for name, batch in REQUESTS.items():
                yield from against_the_release(name, batch, floor, released)
            number, taker = floor.units[0]["claims"][0]
            statements = floor.queries_of(lambda: win(floor.phone(taker), number))
            yield Figure("A winning claim: statements", len(statements), STATEMENTS_IN_A_CLAIM)
        with side_by_side(release, units=12) as (house, released):
            batch = partial(page_batch, path="/house/", as_the="supervisor")
            yield from against_the_release("House", batch, house, released)


@contextmanager
def side_by_side(release: Path, *, units: int) -> Iterator[tuple[Hospital, Hospital]]:
    """Serve this source and the release's, each on its own database with the same floor."""
    with (
        hospital(units=units, in_use=1) as current,
        hospital(units=units, in_use=1, source=release) as released,
    ):
        for site in (current, released):
            site.serve("--no-worker", "--processes", 1)
        for rows in (SHIFTS, POSTINGS):
            before = released.installation.query(rows)  # Newer features add some shifts.
            assert current.installation.query(rows)[: len(before)] == before, rows
        yield current, released


def against_the_release(
    name: str, batch: Callable[..., Cost], current: Hospital, released: Hospital
) -> Iterator[Figure]:
    now, before = turn_about(partial(batch, current), partial(batch, released))
    what = f"{name}: CPU ({now.cpu:.1f} ms to {before.cpu:.1f})"
    yield Figure(what, now.cpu / before.cpu, AT_MOST[name], "×")
    cold = partial(batch, cold=True)
    now, before = turn_about(partial(cold, current), partial(cold, released), rounds=3)
    what = f"{name}: with cold caches ({now.cpu:.1f} ms to {before.cpu:.1f})"
    yield Figure(what, now.cpu / before.cpu, unit="×")


def open_count_alone(floor: Hospital) -> Figure:
    """The release drew this number into every page. A browser now asks for it separately."""
    [cost] = turn_about(partial(page_batch, floor, "/open-count/"), rounds=3)
    return Figure("The Open count, asked for by other pages: CPU", cost.cpu, unit="ms")


def queries_of_unchanged_poll(floor: Hospital, phone: Phone) -> int:
    for _ in range(2):  # the minute may turn during one try
        phone.poll()
        before, queries = dict(phone.on_screen), floor.queries_of(phone.poll)
        if phone.on_screen == before:  # which only an empty answer leaves as it was
            return len(queries)
    raise AssertionError("polls are never answered with nothing")
