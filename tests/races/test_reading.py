"""Someone reads while the floor changes."""

import threading
from contextlib import contextmanager
from datetime import time
from io import BytesIO

import pytest
from django.db import connection, transaction

from claims.floating.floats import float_nurse
from claims.planning.importing import interview_for, plan_file
from claims.records.export import roster_workbook
from claims.sheets.files.workbook import read_file, read_text
from claims.sheets.readers.shift_list import VACANT
from claims.staff.units import role_named
from claims.swaps.assignments import cancel_shift
from claims.swaps.postings import post_vacancy
from claims.time_off.actions import ask_for_days_off, set_days_off_requests
from notifications.database import database_now
from tests.support.floor import WED
from tests.support.installation import eventually
from tests.support.together import someone_waits_for_a_lock, together

pytestmark = pytest.mark.usefixtures("committed_floor")


@contextmanager
def just_after(words, change):
    """Another connection commits `change` as soon as a query with these words has been answered."""
    results = []

    def interrupt(execute, sql, *rest):
        answer = execute(sql, *rest)
        if words in sql and not results:
            results.extend(together(change))
        return answer

    with connection.execute_wrapper(interrupt):
        yield
    assert len(results) == 1
    assert not isinstance(results[0], Exception)


def test_a_roster_is_planned_while_a_stranger_is_floated_in(floor):
    sam, shift = floor.supervisor(), floor.shift(floor.maria, WED)
    east, interview = floor.other_unit, interview_for(floor.other_unit, {}, on_a_page=True)
    sheets = read_text(f"name,date,start,end\nOlive Other,{WED},07:00,19:00")

    with just_after('FROM "roster_listing"', lambda: float_nurse(by=sam, shift=shift, to=east)):
        plan = plan_file(east, sheets, interview, database_now())

    assert plan.counts == {"added": 1}


def test_the_grid_is_exported_as_it_was_before_a_stranger_was_floated_in(floor):
    sam, shift, east = floor.supervisor(), floor.shift(floor.maria, WED), floor.other_unit
    role = role_named(east, "RN")
    post_vacancy(by=sam, unit=east, role=role, day=WED, start=time(7), end=time(19))

    with just_after('FROM "staff_membership"', lambda: float_nurse(by=sam, shift=shift, to=east)):
        sheet, _ = read_file(BytesIO(roster_workbook(east, database_now())))

    assert VACANT in str(sheet.rows)


def test_a_request_for_days_off_is_weighed_while_its_shift_is_canceled(floor):
    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)
    shift, scheduler = floor.shift(floor.maria, WED), floor.browser(floor.pat)
    ask_for_days_off(by=floor.maria, unit=floor.unit, first=WED, last=WED, note="")

    with just_after('FROM "roster_shift"', lambda: cancel_shift(by=floor.grace, shift=shift)):
        assert "Maria Lopez" in scheduler.read(floor.url("days-off/"))


def test_a_list_of_shifts_waits_for_a_change_that_is_being_made(floor):
    shift, is_made = floor.shift(floor.maria, WED), threading.Event()

    @transaction.atomic
    def cancel():
        cancel_shift(by=floor.grace, shift=shift)
        is_made.set()
        eventually(someone_waits_for_a_lock)

    def ask():
        is_made.wait(30)
        floor.reply(floor.maria, "SHIFTS")

    together(cancel, ask)

    cancelled, listed = floor.texts(floor.maria)
    assert "Wed Mar 3" in cancelled
    assert "Wed Mar 3" not in listed
