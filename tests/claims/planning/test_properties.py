"""Whatever the file and whatever the floor has done since."""

from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, time, timedelta
from io import StringIO

from django.db import transaction
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from claims.floating.floats import float_nurse
from claims.planning.draft import Amendment, Draft, Entry
from claims.planning.publish import publish_draft
from claims.records.export import roster_workbook, write_roster
from claims.roster.parts import HOUR, parts_of
from claims.sheets.files.workbook import read_text
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Refusal
from claims.swaps import assignments
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import post_shift
from notifications.database import database_now
from tests.support import promises
from tests.support.searching import EXAMPLES
from tests.support.workbooks import opened

# The clocks go back during the second night.
DAYS = [date(2027, 11, 5) + timedelta(days=offset) for offset in range(3)]
NAMES = ["Maria Lopez", "Denise Carter", "Linh Nguyễn", "OPEN", "OPEN"]
KEEPS_EVERY_DATE = "Pat Okafor,Manager,PTO,,PTO"  # Empty dates at either end remove nothing.
cells = st.sampled_from(["", "7a-7p", "7a-7p", "7p-7a", "7p-7a", "7a-3p CNA", "PTO"])
files = st.lists(st.lists(cells, min_size=3, max_size=3), min_size=5, max_size=5)
HANDS_OVER = ["claim"] * 2 + ["assign"] * 3 + ["trade"] * 2 + ["sick call"]
RESHAPES = ["retime", "cancel", "remove in the grid", "move in the grid"]


def deeds_among(kinds):
    deed = st.tuples(st.sampled_from(kinds), *[st.integers(0, 11)] * 3, st.booleans())
    return st.lists(deed, min_size=1, max_size=6)


swaps, deeds_on_the_unit = deeds_among(HANDS_OVER), deeds_among(HANDS_OVER + RESHAPES)
deeds = deeds_among([*HANDS_OVER, *RESHAPES, "float"])
forms = st.sampled_from(["xlsx", "csv"])
sides = st.sampled_from(["floor", "file"])
THE_FLOOR_STANDS = {"conflict": "floor", "layout": {"redated": "move"}}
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
    for kind, which, who, cut, is_a_part in deeds:
        shifts = list(floor.unit.shifts.standing().order_by("pk"))
        if not shifts:
            return
        shift, nurse = shifts[which % len(shifts)], nurses[who % 4]
        parts = [part for end in parts_of(shift, shift) for part in end[::2]]
        part = parts[cut % len(parts)] if is_a_part and parts else None
        arguments = {"by": floor.pat, "shift": shift}
        with suppress(Refusal):
            match kind:
                case "claim":
                    floor.claim(nurse, post_shift(**arguments), part=part)
                case "assign":
                    assignments.assign_shift(**arguments, to=nurse, part=part, reason="-")
                case "trade":
                    assignments.record_trade(
                        **arguments, other=shifts[who % len(shifts)], reason="-"
                    )
                case "sick call":
                    record_sick_call(**arguments)
                case "retime":
                    hours = {"day": DAYS[cut % 3], "start": time(9), "end": time(17)}
                    assignments.retime_shift(**arguments, **hours, reason="-")
                case "cancel":
                    assignments.cancel_shift(**arguments)
                case "float":
                    float_nurse(
                        by=OPERATOR, shift=shift, to=floor.other_unit, part=part, reason="-"
                    )
                case "remove in the grid":
                    edit_in_the_grid(floor, shift, None)
                case "move in the grid":
                    edit_in_the_grid(floor, shift, floor.span(DAYS[cut % 3]))


def edit_in_the_grid(floor, shift, hours):
    seen = Entry(shift.holder_id, shift.starts_at, shift.ends_at, shift.role.name, row=-1)
    entries = [replace(seen, **hours._asdict())] if hours else []
    amends = [Amendment(shift.pk, seen)]
    draft = Draft(days=set(DAYS), listed={shift.holder_id}, entries=entries, amends=amends)
    publish_draft(by=floor.pat, unit=floor.unit, draft=draft)


def exported(floor, form):
    assume(floor.roster())
    if form == "xlsx":
        return opened(roster_workbook(floor.unit, database_now()))
    write_roster(floor.unit, listed := StringIO())
    return read_text(listed.getvalue())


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
@given(first=files, deeds=deeds_on_the_unit, second=files, side=sides)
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
@given(first=files, deeds=deeds, form=forms)
def test_export_then_import_changes_nothing(floor, first, deeds, form):
    with undone_afterwards():
        floor.publish(as_text(first))
        live_through(floor, deeds)
        floor.shift(floor.keisha, DAYS[0], role="CNA")
        before = promises.everything()

        plan = floor.publish(exported(floor, form))

        assert plan.changes_nothing
        assert promises.everything() == before


@quickly
@given(first=files, before=deeds, since=deeds, form=forms)
def test_an_old_export_undoes_nothing_unasked(floor, first, before, since, form):
    with undone_afterwards():
        floor.publish(as_text(first))
        live_through(floor, before)
        export = exported(floor, form)
        live_through(floor, since)

        assert floor.publish(export, missing="keep", **THE_FLOOR_STANDS).changes == []


def with_maria_replaced(floor, first, before, since, form):
    """Return the file or an export, with a new name typed over Maria's."""
    floor.publish(as_text(first))
    live_through(floor, before)
    sheets = read_text(as_text(first)) if form == "file" else exported(floor, form)
    live_through(floor, since)
    # In an export, a change to someone's only shift is not taken for a replacement.
    assume(form == "file" or floor.maria.shifts.standing().filter(unit=floor.unit).count() > 1)
    for row in sheets[0].rows:
        row[:] = ["Nora New" if cell == "Maria Lopez" else cell for cell in row]
    return sheets


def schedule_after(floor, sheets, *, is_deactivated_first):
    """Return who holds each hour, and whether the scheduler had to settle a conflict."""
    maria = floor.member(floor.maria)
    answers = {"name": "new", "role": "RN", "removals": "yes", **THE_FLOOR_STANDS}
    with undone_afterwards():
        if is_deactivated_first:
            deactivate(by=floor.pat, member=maria)
        plan = floor.publish(sheets, missing={"Maria Lopez": "left", "": "keep"}, **answers)
        if not floor.member(floor.maria).left_at:
            deactivate(by=floor.pat, member=maria)
        return hours_held(floor), any(key.startswith("conflict") for key in plan.interview.asked)


def assert_same_in_either_order(floor, sheets):
    """Only after a conflict may one order leave open some hours that the other gives to Nora."""
    one, asked = schedule_after(floor, sheets, is_deactivated_first=True)
    other, also_asked = schedule_after(floor, sheets, is_deactivated_first=False)
    if asked or also_asked:
        one, other = (
            sorted((hour, name.replace("Nora New", "None")) for hour, name in hours)
            for hours in (one, other)
        )
    assert one == other
    return one


def hours_held(floor):
    """Return a line for each hour, so that it does not matter where a shift is cut."""
    return sorted(
        (shift.starts_at + HOUR * count, str(shift.holder))
        for shift in floor.unit.shifts.standing()
        for count in range((shift.ends_at - shift.starts_at) // HOUR)
    )


@quickly
@given(first=files, before=swaps, since=swaps, form=forms | st.just("file"))
def test_a_replacement_adds_no_hours_whenever_the_leaver_is_deactivated(
    floor, first, before, since, form
):
    with undone_afterwards():
        sheets = with_maria_replaced(floor, first, before, since, form)
        hours = [hour for hour, _ in hours_held(floor)]

        assert [hour for hour, _ in assert_same_in_either_order(floor, sheets)] == hours


@quickly
@given(first=files, before=deeds, since=deeds, form=forms | st.just("file"))
def test_a_replacement_covers_the_same_hours_in_either_order_after_floats_and_edits(
    floor, first, before, since, form
):
    with undone_afterwards():
        sheets = with_maria_replaced(floor, first, before, since, form)

        assert_same_in_either_order(floor, sheets)
