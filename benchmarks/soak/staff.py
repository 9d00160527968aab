"""Who works where, as seeding.py reports it."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("America/New_York")
NURSE, CHARGE, SCHEDULER = 1, 2, 3


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    phone: str
    unit: int
    access: int = NURSE
    session: str = ""
    calendar: str = ""


class Staff:
    def __init__(self, facts):
        self.units = {int(pk): name for pk, name in facts["units"].items()}
        self.people = {one["id"]: Person(**one) for one in facts["people"]}
        self.supervisor = self.people[facts["supervisor"]]
        self.bidding_unit, self.token = facts["bidding_unit"], facts["token"]

    def of(self, unit, access):
        """All but the supervisor, who can see every unit."""
        return [
            one
            for one in self.people.values()
            if (one.unit, one.access) == (unit, access) and one != self.supervisor
        ]
