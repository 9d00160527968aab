"""A hospital group beside a single new unit. Both run at once, and are measured turn about."""

from functools import partial

from benchmarks.costs import REQUESTS, turn_about
from benchmarks.figures import Figure
from benchmarks.hospital import hospital

UNITS, EARLIER_ROSTERS = 100, 5
ROSTERS_IN_THREE_YEARS = 26
READ_BY = {"Board": "/board/", "A day's page": "/units/1/days/{tomorrow}/"}


def measure():
    yield from with_three_years_of_history()
    yield from with_many_units()


def with_three_years_of_history():
    with (
        hospital(units=1, earlier_rosters=ROSTERS_IN_THREE_YEARS) as old,
        hospital(units=1) as new,
    ):
        for site in (old, new):
            site.serve("--no-worker")
        for name, path in READ_BY.items():
            reads = [reads_of_page(site, path) for site in (old, new)]
            for what, after, before in zip(["rows", "blocks"], *reads, strict=True):
                label = f"{name}: {what} read after three years ({after:,} to {before:,})"
                yield Figure(label, after / before, 1.2, "×")


def reads_of_page(site, path):
    site.touch_units()
    return site.reads_of(partial(site.phone_of("charge").get, path.format(**site.units[0])))


def with_many_units():
    with (
        hospital(units=UNITS, in_use=1, earlier_rosters=EARLIER_ROSTERS) as group,
        hospital(units=1) as alone,
    ):
        group.serve("--no-worker")
        alone.serve("--no-worker")
        for table, least_rows in [("staff_person", 6_000), ("roster_shift", 500_000)]:
            assert group.installation.query(f"SELECT count(*) FROM {table}")[0][0] >= least_rows
        for name, batch in REQUESTS.items():
            large, small = turn_about(partial(batch, group), partial(batch, alone))
            yield Figure(f"{name}: time, 100 units to 1", large.elapsed / small.elapsed, 1.2, "×")
