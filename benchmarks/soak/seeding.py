"""Opens the soak's units. Runs inside `shiftswap shell`."""

import json
from datetime import time
from pathlib import Path

from benchmarks.seeding import SUPERVISOR, area_codes, open_unit, session_of
from claims.hospital.tokens import make_token
from claims.roster.unit_rules import set_filling, set_rules
from claims.staff.access.hospital_wide import grant
from claims.staff.changes import OPERATOR
from claims.staff.models import Membership, Person

BIDDING = {"bid_minutes": 1, "hold_minutes": 1, "order": "rotation"}


def seed(report):
    """Writes to `report` the units, their people and a token."""
    phones = (f"+1{code}55501{line:02}" for code in area_codes() for line in range(100))
    units = [open_unit(name, phones, times=1) for name in ["North", "South", "East", "West"]]
    set_filling(by=OPERATOR, unit=units[0], settings=BIDDING)
    set_filling(by=OPERATOR, unit=units[1], settings={"call_log": True})
    set_rules(by=OPERATOR, unit=units[2], settings={"review_all": True})
    supervisor = Person.objects.get(name=SUPERVISOR, memberships__unit=units[0])
    grant(by=OPERATOR, person=supervisor, level="house")
    members = list(Membership.objects.select_related("person", "unit").order_by("pk"))
    for member in members:
        set_her_apart(member)
    facts = {
        "units": {unit.pk: unit.name for unit in units},
        "people": [facts_about(member) for member in members],
        "bidding_unit": units[0].pk,
        "supervisor": supervisor.pk,
        "token": make_token(by=OPERATOR, name="Soak", can_write=True),
    }
    Path(report).write_text(json.dumps(facts))


def set_her_apart(member):
    """Every unit was opened with the same names. Most keep no quiet hours, so any hour will do."""
    person = member.person
    person.name, person.daily_offer_cap = f"{person.name} {member.unit.name[0]}", 10
    if person.pk % 10:
        person.quiet_from = person.quiet_until = time()
    person.save()


def facts_about(member):
    person = member.person
    return {
        "id": person.pk,
        "name": person.name,
        "phone": person.phone,
        "unit": member.unit_id,
        "access": max(member.access, person.house_access),
        "session": session_of(person),
        "calendar": f"/feed/{person.feed_token}/shifts.ics",
    }
