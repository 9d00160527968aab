"""Previewing and publishing a roster through the site, as a scheduler does."""

import re
import time
from datetime import timedelta
from html import unescape
from pathlib import Path

import psutil

from benchmarks.figures import Figure
from tests.support.installation import Installation, phone_number, weeks_ahead

SMALL, LARGE, TRIES = 1_000, 10_000, 3
NURSES = 200


def measure():
    small = min(import_roster(SMALL) for _ in range(TRIES))
    large = min(import_roster(LARGE) for _ in range(TRIES))
    yield Figure(f"Preview and publish {SMALL:,} shifts", 1000 * small[0], 2000, "ms")
    yield Figure(f"{LARGE:,} shifts, against that", large[0] / small[0], 12, "×")
    yield Figure(f"{LARGE:,} shifts: peak memory", large[1], 300, "MB")


def import_roster(shifts):
    """Seconds from upload to published, and the peak megabytes of the process that did it."""
    with Installation() as installation:
        site = psutil.Process(installation.serve("--no-worker", "--processes", 1).pid)
        installation.run("add_unit", "4 West", "--timezone", "America/New_York")
        staff = [f"Nurse {n},{phone_number(n)},RN,scheduler" for n in range(NURSES)]
        installation.load("import_staff", ["name,phone,role,access", *staff])
        scheduler = installation.everyone_signed_in()["Nurse 0"]
        scheduler.get("/manage/")

        began = time.perf_counter()
        files = {"file": ("roster.csv", roster(shifts))}
        preview = scheduler.post("/units/1/roster/upload/", files=files, follow=True).text
        form = re.search(r'action="([^"]+/publish/)"(.*?)</form>', preview, re.DOTALL)
        fields = dict(re.findall(r'name="(\w+)" value="(.*?)"', form[2]))
        scheduler.post(form[1], {name: unescape(value) for name, value in fields.items()})
        took = time.perf_counter() - began

        assert len(installation.shift_ids()) == shifts
        return took, max(map(peak_megabytes, site.children()))


def roster(shifts):
    """Everyone works every third day."""
    rows = [
        f"Nurse {n % NURSES},{weeks_ahead(1) + timedelta(days=3 * n // NURSES)},07:00,19:00"
        for n in range(shifts)
    ]
    return "\n".join(["name,date,start,end", *rows])


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6
