"""Whatever the file and whatever the floor has done since."""

from contextlib import contextmanager, suppress
from datetime import date, time, timedelta
from io import StringIO

from django.db import transaction
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from claims.records.export import roster_workbook, write_roster
from claims.roster.parts import parts_of
from claims.staff.refusals import Refusal
from claims.swaps import assignments
from claims.swaps.postings import post_shift
from claims.swaps.sick_calls import record_sick_call
from notifications.clock import database_now
from tests.support import promises
from tests.support.searching import EXAMPLES
from tests.support.workbooks import opened

# The clocks go back during the second night.
DAYS = [date(2027, 11, 5) + timedelta(days=offset) for offset in range(3)]
NAMES = ["Maria Lopez", "Denise Carter", "Linh Nguyễn", "OPEN", "OPEN"]
KEEPS_EVERY_DATE = "Pat Okafor,Manager,PTO,,PTO"  # Empty dates at either end remove nothing.
cells = st.sampled_from(["", "7a-7p", "7a-7p", "7p-7a", "7p-7a", "7a-3p CNA", "PTO"])
files = st.lists(st.lists(cells, min_size=3, max_size=3), min_size=5, max_size=5)
deeds = st.lists(st.tuples(*[st.integers(0, 11)] * 4), min_size=1, max_size=6)
sides = st.sampled_from(["floor", "file"])
quickly = settings(max_examples=EXAMPLES)


def as_text(rows):
    lines = [",".join([name, "RN", *row]) for name, row in zip(NAMES, rows, strict=True)]
    return "\n".join([",".join(["Name", "Role", *map(str, DAYS)]), *lines, KEEPS_EVERY_DATE])


@contextmanager
def undone_afterwards():
    with transaction.atomic():
        yield
        promises.nobody_is_in_two_places()
        promises.whatever_is_on_offer_is_still_its_holders()
        transaction.set_rollback(True)


def live_through(floor, deeds):
    nurses = [floor.maria, floor.denise, floor.linh, floor.grace]
    for kind, which, who, cut in deeds:
        shifts = list(floor.unit.shifts.standing().order_by("pk"))
        if not shifts:
            return
        shift, nurse, charge = shifts[which % len(shifts)], nurses[who % 4], {"by": floor.pat}
        first_hours, _ = parts_of(shift, shift)
        part = first_hours[cut] if kind % 2 and cut < len(first_hours) else None
        with suppress(Refusal):
            if kind < 3:
                floor.claim(nurse, post_shift(shift=shift, **charge), part=part)
            elif kind < 9:
                assignments.assign_shift(shift=shift, to=nurse, part=part, reason="-", **charge)
            elif kind == 9:
                hours = {"day": DAYS[cut % 3], "start": time(9), "end": time(17)}
                assignments.retime_shift(shift=shift, reason="-", **hours, **charge)
            else:
                [record_sick_call, assignments.cancel_shift][kind % 2](shift=shift, **charge)


@quickly
@given(first=files, deeds=deeds)
def test_no_import_of_an_unchanged_file_undoes_anything(floor, first, deeds):
    with undone_afterwards():
        floor.publish(as_text(first))
        live_through(floor, deeds)
        before = promises.everything()

        floor.publish(as_text(first))

        assert promises.everything() == before


@quickly
@given(first=files, deeds=deeds, second=files, side=sides)
def test_importing_twice_equals_importing_once(floor, first, deeds, second, side):
    with undone_afterwards():
        floor.publish(as_text(first))
        live_through(floor, deeds)
        floor.publish(as_text(second), conflict=side, removals="yes")
        once = promises.everything()

        floor.publish(as_text(second))

        assert promises.everything() == once


@quickly
@given(first=files, second=files)
def test_a_plan_and_then_its_revision_leave_exactly_the_revision(floor, first, second):
    with undone_afterwards():
        floor.publish(as_text(second))
        revision = floor.roster(), set(floor.unit.leave.values_list("person", "day"))

    with undone_afterwards():
        floor.publish(as_text(first))
        floor.publish(as_text(second), removals="yes")

        assert sorted(floor.roster()) == sorted(revision[0])
        assert set(floor.unit.leave.values_list("person", "day")) == revision[1]


@quickly
@given(first=files, deeds=deeds, as_a_grid=st.booleans())
def test_export_then_import_changes_nothing(floor, first, deeds, as_a_grid):
    with undone_afterwards():
        floor.publish(as_text(first))
        live_through(floor, deeds)
        floor.shift(floor.keisha, DAYS[0], role="CNA")
        before, listed = promises.everything(), StringIO()
        write_roster(floor.unit, listed)
        grid = roster_workbook(floor.unit, database_now())

        plan = floor.publish(opened(grid) if as_a_grid else listed.getvalue())

        assert plan.changes_nothing
        assert promises.everything() == before


@quickly
@given(first=files, before=deeds, since=deeds, as_a_grid=st.booleans())
def test_an_old_export_undoes_nothing_unasked(floor, first, before, since, as_a_grid):
    with undone_afterwards():
        floor.publish(as_text(first))
        live_through(floor, before)
        listed = StringIO()
        write_roster(floor.unit, listed)
        export = (
            opened(roster_workbook(floor.unit, database_now())) if as_a_grid else listed.getvalue()
        )
        live_through(floor, since)

        assume(len(listed.getvalue().splitlines()) > 1)
        assert floor.publish(export, conflict="floor", missing="keep").changes == []
