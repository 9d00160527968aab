"""This module opens the soak's units. It runs inside `shiftswap shell`."""

import json
from datetime import time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.seeding import SUPERVISOR, area_codes, open_unit, session_of
from claims.hospital.tokens import make_token
from claims.roster.unit_rules import set_filling, set_rules
from claims.staff.access.hospital_wide import grant
from claims.staff.changes import OPERATOR
from claims.staff.models import Membership, Person
from claims.time_off.actions import set_days_off_requests
from shiftswap.demo.floor import DAY, NEEDS, TEAMS

BIDDING = {"bid_minutes": 1, "hold_minutes": 1, "order": "rotation"}
FILLING = {"North": BIDDING, "South": {"call_log": True}, "East": {}, "West": {}}
USUAL_SHIFTS = {
    name: "days" if team.hours == DAY else "nights" for team in TEAMS for name in team.names
}
SPARE_PHONES = 10_000


def seed(report: str) -> None:
    """Write the units, their people and an API token to the file `report`."""
    phones = (f"+1{code}55501{line:02}" for code in area_codes() for line in range(100))
    north, south, east, _ = units = [open_unit(name, phones, times=1) for name in FILLING]
    for unit in units:
        set_filling(by=OPERATOR, unit=unit, settings=FILLING[unit.name] | {"low_census": True})
        set_days_off_requests(by=OPERATOR, unit=unit, is_on=True, closes=None)
    set_rules(by=OPERATOR, unit=east, settings={"review_all": True})
    supervisor, administrator = (
        Person.objects.get(name=SUPERVISOR, memberships__unit=unit) for unit in (north, south)
    )
    grant(by=OPERATOR, person=supervisor, level="house")
    grant(by=OPERATOR, person=administrator, level="admin")
    members = list(Membership.objects.select_related("person", "unit", "role").order_by("pk"))
    for member in members:
        _fill_in_details(member)
    facts = {
        "units": {unit.pk: unit.name for unit in units},
        "people": [_facts_about(member) for member in members],
        "bidding_unit": north.pk,
        "supervisor": supervisor.pk,
        "administrator": administrator.pk,
        "needs": [(need.role, need.start.hour, need.count) for need in NEEDS if need.role],
        "spare_phones": list(islice(phones, SPARE_PHONES)),
        "token": make_token(by=OPERATOR, name="Soak", can_write=True),
    }
    Path(report).write_text(json.dumps(facts))


def _fill_in_details(member: Membership) -> None:
    """Make each name unique. Most people get no quiet hours, so the soak can run at any hour."""
    person = member.person
    if usual_shift := USUAL_SHIFTS.get(person.name):
        member.fte, member.usual_shift = Decimal("0.9"), usual_shift
        member.save()
    person.name, person.daily_offer_cap = f"{person.name} {member.unit.name[0]}", 10
    if person.pk % 10:
        person.quiet_from = person.quiet_until = time()
    person.save()


def _facts_about(member: Membership) -> dict[str, Any]:
    person = member.person
    return {
        "id": person.pk,
        "name": person.name,
        "phone": person.phone,
        "unit": member.unit_id,
        "access": max(member.access, person.house_access),
        "session": session_of(person),
        "calendar": f"/feed/{person.feed_token}/shifts.ics",
        "member": member.pk,
        "usual_role": member.role.name,
        "sees_every_unit": bool(person.house_access),
    }
