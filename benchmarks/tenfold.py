"""A unit with ten times the staff and postings, beside an ordinary one, measured turn about."""

import json
from functools import partial

from benchmarks.costs import claim_batch, page_batch, turn_about
from benchmarks.figures import Figure
from benchmarks.hospital import hospital

PAGES = {
    "reader": """
        / /mine/ /me/ /schedule/ /days/{tomorrow}/
        /shifts/{readers_shift}/ /shifts/{readers_shift}/trades/
    """,
    "charge": """
        /board/ /shifts/{posted_shift}/
        /shifts/{posted_shift}/assign/ /shifts/{posted_shift}/exchange/
        /units/1/days/{tomorrow}/ /units/1/wall/ /units/1/staff/ /units/1/history/
        /units/1/report/ /units/1/to-enter/ /units/1/status/ /units/1/shifts/new/
    """,
    "scheduler": "/schedule/?from={first_day} /units/1/manage/ /units/1/staff/invitations/",
    "supervisor": "/house/",
}


def measure():
    with hospital(units=1, times=10) as large, hospital(units=1) as small:
        ratios, sizes = {}, {}
        for site in (large, small):
            site.serve("--no-worker", "--processes", 1)
        for who, paths in PAGES.items():
            for path in paths.split():
                batch = partial(page_batch, path=path, as_the=who, size=2)
                ratios[path] = ratio(batch, large, small)
                sizes[path] = len(large.phone_of(who).get(path.format(**large.units[0])).encode())
        ratios["a claim"] = ratio(claim_batch, large, small)
        on_large, on_small = map(seconds_for_each_job, (large, small))
    yield from worst("Tenfold: CPU", ratios, 10, "×")
    yield from worst(
        "Tenfold: HTML", {path: size / 1000 for path, size in sizes.items()}, 300, "KB"
    )
    yield from worst(
        "Tenfold: job", {job: on_large[job] / on_small[job] for job in on_small}, 10, "×"
    )


def ratio(batch, large, small):
    on_large, on_small = turn_about(partial(batch, large), partial(batch, small), rounds=4)
    return on_large.cpu / on_small.cpu


def seconds_for_each_job(site):
    return json.loads(
        site.installation.python("from benchmarks.jobs import time_each; time_each()")
    )


def worst(what, values, target, unit):
    """Every one that misses, or else the nearest."""
    figures = [Figure(f"{what}, {name}", value, target, unit) for name, value in values.items()]
    return [figure for figure in figures if not figure.met] or [
        max(figures, key=lambda figure: figure.value)
    ]
