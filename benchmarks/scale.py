"""A hospital group beside a single new unit. Both run at once, and are measured turn about."""

from functools import partial

from benchmarks.costs import REQUESTS, turn_about
from benchmarks.figures import Figure
from benchmarks.hospital import hospital

UNITS, EARLIER_ROSTERS = 100, 5


def measure():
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
