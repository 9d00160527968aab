import csv
import re
import threading
from datetime import timedelta
from functools import partial

from claims.hospital.tokens import make_token
from claims.staff.changes import OPERATOR
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import cancel_shift
from notifications.models import Restore
from tests.support.floor import WED
from tests.support.hospital import output_of
from tests.support.installation import ROOT
from tests.support.together import together


def the_docs_follower(floor, site):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    exec(code, names := {})
    return names["Follower"](site, make_token(by=OPERATOR, name="Payroll"), floor.unit.pk)


def as_rows(shifts):
    columns = ["id", "name", "role", "start", "end"]
    return sorted([str(shift[column]) for column in columns] for shift in shifts)


def export():
    return as_rows(csv.DictReader(output_of("export_roster", "--unit", "4 West").splitlines()))


def test_the_docs_client_ends_with_the_exports_schedule_though_nurses_swap_meanwhile(
    committed_floor, live_server
):
    floor, finished = committed_floor, threading.Semaphore(0)
    follower, program, seen = the_docs_follower(floor, live_server.url), floor.program("Other"), []
    pairs = [(floor.hire(f"Giver {letter}"), floor.hire(f"Taker {letter}")) for letter in "ABCD"]
    weeks = [WED + timedelta(weeks=week) for week in range(5)]
    postings = {taker: [floor.post(giver, day) for day in weeks] for giver, taker in pairs}

    def swap(taker):
        whole, part, undone, sick, cancelled = postings[taker]
        try:
            floor.claim(taker, whole)
            floor.claim(taker, part, part=floor.span(weeks[1], "15:00-19:00"))
            claim = floor.claim(taker, undone, part=floor.span(weeks[2], "07:00-11:00"))
            floor.undo(taker, claim.posting)
            record_sick_call(by=floor.grace, shift=sick.shift)
            cancel_shift(by=floor.grace, shift=cancelled.shift)
        finally:
            finished.release()

    def follow():
        cursor, swapping = "", len(pairs)
        while True:
            follower.catch_up()
            page = program.read(f"/api/v1/units/{floor.unit.pk}/changes", after=cursor, limit=7)
            seen.extend(change["id"] for change in page["items"])
            cursor = page["next"]
            if not swapping and not page["items"]:
                return
            swapping -= finished.acquire(blocking=False)

    assert together(follow, *(partial(swap, taker) for taker in postings)) == [None] * 5

    assert as_rows(follower.catch_up()) == export()
    assert len(export()) == 20
    assert seen == [*floor.unit.revisions.order_by("pk").values_list("pk", flat=True)]


def test_a_cursor_from_before_a_restore_or_of_another_unit_is_refused(floor):
    floor.shift(floor.maria)
    program, url = floor.program(), "/api/v1/units/{}/changes".format
    cursor = program.read(url(floor.unit.pk))["next"]
    assert program.read(url(floor.unit.pk), after=cursor) == {"items": [], "next": cursor}

    assert program.get(url(floor.other_unit.pk), {"after": cursor}).status_code == 422
    Restore.objects.create(at=floor.at(WED, "09:00"))
    assert program.get(url(floor.unit.pk), {"after": cursor}).status_code == 410
