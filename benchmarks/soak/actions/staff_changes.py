"""Managers add, change, deactivate and merge people. Each action returns its outcome.

A form that meets an outage may have worked without saying so. So each action reads the result from
the database, and signs the person in again if they need it.
"""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from math import inf

from benchmarks.soak.actions import floor
from benchmarks.soak.actions.undoing import undo_event
from benchmarks.soak.journal import DONE, Departure, OldPhone
from benchmarks.soak.sites import Unexpected
from benchmarks.soak.staff import NURSE, Person
from benchmarks.soak.turn import (
    OVERRIDE,
    Fields,
    NothingToDo,
    Row,
    Turn,
    cookies_of,
    seen_in_form,
    unless_busy,
)

SHORTEST_ABSENCE_SECONDS = 20
OTHER_ROLE = {"RN": "LPN", "LPN": "CNA", "CNA": "LPN"}

MEMBERS = """
SELECT person.id, member.id AS member, person.name, phone, feed_token, role.name AS role, role_id,
  left_at, fte, usual_shift, qualifications
FROM staff_membership member JOIN staff_person person ON person.id = person_id
JOIN staff_role role ON role.id = role_id
WHERE member.unit_id = %(unit)s AND NOT is_guest
"""
CURRENT = MEMBERS + " AND left_at IS NULL"
NURSES = CURRENT + " AND access = 1 AND fte IS NOT NULL"
WITH_A_LOST_TEXT = """ AND phone IN (
  SELECT recipient FROM notifications_message
  WHERE status IN ('failed', 'unknown') AND NOT superseded AND NOT handled
)"""
LAST_SHIFT_LOST = """
SELECT id FROM staff_event
WHERE unit_id = %(unit)s AND at = %(left_at)s AND kind = 'vacated' AND giver_id = %(person)s
"""

Action = Callable[[Turn], str]


def _one_at_a_time(action: Action) -> Action:
    @wraps(action)
    def locked(turn: Turn) -> str:
        with unless_busy(turn.deployment.changing_people):
            return action(turn)

    return locked


@_one_at_a_time
def add(turn: Turn) -> str:
    floor.require_fewer(turn, CURRENT, than=turn.staff.usual_size + 1)
    outcome, person = _add(turn, turn.choose(NURSES), phone=next(turn.staff.spare_phones))
    _sign_in(turn, person)
    return outcome


def _add(turn: Turn, like: Row, *, phone: str | None) -> tuple[str, Person]:
    name = next(turn.staff.spare_names)
    fields = _form_for(like) | {"name": name, "phone": phone or ""}
    path = f"/units/{turn.unit}/staff/new/"
    outcome = turn.tap(turn.scheduler(), path, fields, done=".* is on the staff list")
    [added] = turn.rows(MEMBERS + " AND person.name = %(name)s", name=name)
    person = Person(added.id, name, phone, turn.unit, member=added.member, usual_role=added.role)
    return outcome, turn.staff.update(person)


@_one_at_a_time
def deactivate(turn: Turn) -> str:
    floor.require_room_for_a_vacancy(turn)
    if turn.count(CURRENT) < turn.staff.usual_size:
        raise NothingToDo
    person = turn.person(turn.choose(NURSES).id)
    _expect_sign_out(turn, person)
    path = _page_of(person, "deactivate/")
    outcome = turn.tap(turn.charge(), path, done="Their future shifts are now open")
    turn.journal.departures.append(Departure(person.id, time.time()))
    _try_old_credentials(turn, person)
    return outcome


@_one_at_a_time
def bring_back(turn: Turn) -> str:
    """Reinstate whoever left last, and give them back the shifts that are still open."""
    floor.require_fewer(turn, CURRENT, than=turn.staff.usual_size + 1)
    away = [
        departure
        for departure in turn.journal.departures
        if turn.staff.people[departure.person].unit == turn.unit and departure.ended == inf
    ]
    if not away or time.time() < away[-1].began + SHORTEST_ABSENCE_SECONDS:
        raise NothingToDo
    person, charge = turn.staff.people[away[-1].person], turn.charge()
    left_at, away[-1].ended = _record_of(turn, person).left_at, time.time()
    outcome = turn.tap(charge, _page_of(person, "reinstate/"), done="They are back on the staff")
    _sign_in(turn, person)
    for event in turn.rows(LAST_SHIFT_LOST, left_at=left_at, person=person.id)[-1:]:
        undo_event(turn, charge, event.id, previews=True)
    return outcome


@_one_at_a_time
def change_phone(turn: Turn) -> str:
    """Half of the changes are for someone who has a lost text, as they would be on a real unit."""
    person = turn.person(turn.choose(NURSES + WITH_A_LOST_TEXT * turn.chance(0.5)).id)
    phone = next(turn.staff.spare_phones)
    _expect_sign_out(turn, person)
    outcome = turn.tap(
        turn.charge(), _page_of(person, "phone/"), {"phone": phone}, done="Number changed"
    )
    turn.journal.old_phones[person.phone] = OldPhone(person.id, time.time())
    _try_old_credentials(turn, person)
    _sign_in(turn, replace(person, phone=phone))
    return outcome


@_one_at_a_time
def change_role(turn: Turn) -> str:
    """Change a role, and often the person's shifts with it. The next change puts it back."""
    nurses, people = turn.sample(NURSES, 100), turn.staff.people
    member = next((row for row in nurses if row.role != people[row.id].usual_role), nurses[0])
    person, scheduler = turn.person(member.id), turn.scheduler()
    role = OTHER_ROLE[member.role] if member.role == person.usual_role else person.usual_role
    outcome = turn.tap(
        scheduler, _page_of(person), _form_for(member) | {"role": role}, done="Saved"
    )
    page = turn.get(scheduler, _page_of(person, f"?was={member.role}")).text
    path = _page_of(person, "shift-roles/")
    if (seen := seen_in_form(page, path)) and (role == person.usual_role or turn.chance(0.7)):
        fields = {"seen": seen, "role": member.role}
        turn.tap(scheduler, path, fields, done="Their upcoming shifts have the new role")
    return outcome


@_one_at_a_time
def change_qualification(turn: Turn) -> str:
    has_it = " AND qualifications ? 'Charge'" * turn.chance(0.5)
    member = turn.choose(NURSES + " AND role.name = 'RN'" + has_it)
    verb, done = ("unqualify", "Removed") if member.qualifications else ("qualify", "Saved")
    path = _page_of(turn.person(member.id), f"{verb}/")
    return turn.tap(turn.scheduler(), path, {"name": "Charge"}, done=done)


@_one_at_a_time
def merge(turn: Turn) -> str:
    """Enter a nurse a second time with no phone, give that record a shift, and merge the two."""
    shift = turn.choose(floor.SHIFTS + floor.NOT_BEGUN + " AND holder_id IS NULL")
    [kept] = floor.free_for(turn, shift)
    if kept.access != NURSE:
        raise NothingToDo
    _, duplicate = _add(turn, _record_of(turn, kept), phone=None)
    fields = {"to": duplicate.id, **OVERRIDE}
    turn.tap_on(shift, turn.charge(), "assign", fields, done="Shift assigned")
    path, administrator = _page_of(kept, f"merge/?with={duplicate.id}"), turn.staff.administrator
    outcome = "could not be merged"
    if seen := seen_in_form(turn.get(administrator, path).text, 'name="keep"'):
        outcome = turn.tap(administrator, path, {"seen": seen, "keep": kept.id}, done="Merged")
    if outcome != DONE and turn.rows(CURRENT + " AND person.id = %(id)s", id=duplicate.id):
        turn.tap(turn.charge(), _page_of(duplicate, "deactivate/"), done="Their future shifts")
    return outcome


def _page_of(person: Person, action: str = "") -> str:
    return f"/units/{person.unit}/staff/{person.member}/{action}"


def _record_of(turn: Turn, person: Person) -> Row:
    return turn.rows(MEMBERS + " AND person.id = %(person)s", person=person.id)[0]


def _form_for(member: Row) -> Fields:
    names = "name", "phone", "role", "fte", "usual_shift"
    return {name: getattr(member, name) for name in names} | {"access": NURSE}


def _expect_sign_out(turn: Turn, person: Person) -> None:
    turn.staff.update(person, session="")
    turn.deployment.browsers.note_unsubscribed(person.id)


def _try_old_credentials(turn: Turn, person: Person) -> None:
    for path in "/mine/", person.calendar:
        if turn.sites.ask("GET", path, headers=cookies_of(person)).status_code == 200:
            turn.journal.leaks.append(f"{path} still opened for {person.name}, who was signed out")


def _sign_in(turn: Turn, person: Person) -> None:
    """Sign in by a QR code's link. It is previewed first, which must not use it up."""
    person = turn.staff.update(person, session="")
    while not person.session:
        codes = turn.post(turn.charge(), _page_of(person, "qr/"), {})
        link, began = re.search(r"/link/[\w.-]+/", codes.text)[0], time.time()
        turn.get(None, link)
        try:
            cookies = str(turn.post(None, link, {}).headers)
        except Unexpected:
            # An outage may have lost the answer to a first try, which used the link up.
            if not turn.journal.outages or turn.journal.outages[-1].ended < began:
                raise
        else:
            person = replace(person, session=re.search(r"sessionid=(\w+)", cookies)[1])
    turn.staff.update(person, calendar=f"/feed/{_record_of(turn, person).feed_token}/shifts.ics")
