"""This module has the demo's staff and six-week schedule. Every name and number is made up."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta

from claims.rules.needs import Need
from shiftswap.demo.phones import LANDLINE

SCHEDULER = "Pat Okafor"
# Visitors are invited to sign in as these people, so the story leaves their shifts to play with.
VISITOR_PERSONAS = {"Denise Carter", "Maria Lopez", "Grace Kim"}
DAY, NIGHT = ("07:00", "19:30"), ("19:00", "07:30")
SHIFTS_A_WEEK = 3


@dataclass(frozen=True)
class Team:
    role: str
    access: str
    hours: tuple[str, str]
    each_day: int
    members: str  # separated by commas

    @property
    def names(self) -> list[str]:
        return self.members.split(", ")


TEAMS = [
    Team("RN", "charge", DAY, 1, "Grace Kim, Tom Brennan, Yolanda Reyes"),
    Team("RN", "charge", NIGHT, 1, "Ruth Abebe, Victor Salazar, Joan Whitaker"),
    Team(
        "RN", "nurse", DAY, 7,
        "Maria Lopez, Denise Carter, Priya Nair, Hannah Olsen, Marcus Bell, Aisha Rahman, "
        "Kelly O'Neil, Sofia Marchetti, Ben Adler, Tasha Greene, Mei Chen, Laura Novak, "
        "Jasmine Ford, Carlos Vega, Erin Doyle, Nadia Haddad, Paige Sutton, Imani Brooks, "
        "Rosa Delgado",
    ),
    Team(
        "RN", "nurse", NIGHT, 6,
        "Linh Nguyễn, Sam Whitfield, Chloe Martin, Andre Dubois, Fatima Diallo, Jenna Kowalski, "
        "Luis Herrera, Abby Tran, Monica Shaw, Dev Patel, Katie Lindqvist, Noah Fischer, "
        "Bianca Rossi, Tiana Moore, Wendy Park, Omar Farouk",
    ),
    Team("LPN", "nurse", DAY, 1, "Darlene Hicks, Jorge Medina, Sheila Boyd"),
    Team("LPN", "nurse", NIGHT, 1, "Connie Walsh, Malik Turner, Irene Popov"),
    Team(
        "CNA", "nurse", DAY, 3,
        "Keisha Grant, Tyler Nash, Lucia Ortiz, Brandon Lee, Amara Eze, Molly Quinn, Hector Ruiz",
    ),
    Team("CNA", "nurse", NIGHT, 2, "Gloria Santos, Devon Price, Anya Volkov, Ray Cole, Zoe Hart"),
]  # fmt: skip

_DAYS, _NIGHTS = (time(7), time(19)), (time(19), time(7))
NEEDS = [
    Need(8, *_DAYS, role="RN"),
    Need(1, *_DAYS, role="LPN"),
    Need(3, *_DAYS, role="CNA"),
    Need(1, *_DAYS, qualification="Charge"),
    Need(7, *_NIGHTS, role="RN"),
    Need(1, *_NIGHTS, role="LPN"),
    Need(2, *_NIGHTS, role="CNA"),
    Need(1, *_NIGHTS, qualification="Charge"),
]

HAS_A_LANDLINE = "Rosa Delgado"


def staff_file() -> str:
    people = [(SCHEDULER, "Manager,scheduler,1,days,no")]
    people += [
        (name, f"{team.role},{team.access},0.9,{'days' if team.hours == DAY else 'nights'},yes")
        for team in TEAMS
        for name in team.names
    ]
    rows = [
        f"{name},{LANDLINE if name == HAS_A_LANDLINE else f'202-555-{number:04}'},{details}"
        for number, (name, details) in enumerate(people, 100)
    ]
    return "\n".join(["name,phone,role,access,fte,shift,takes shifts", *rows])


def roster_file(today: date, teams: Sequence[Team] = TEAMS) -> str:
    """Return a CSV schedule of six whole weeks, starting two weeks before the latest Sunday.

    People tend to work consecutive days, and work at most three 12-hour shifts a week.
    """
    rng = random.Random(34)
    first_sunday = today - timedelta(days=today.isoweekday() % 7 + 14)
    rows = ["name,date,start,end"]
    for team in teams:
        yesterday: list[str] = []
        for week in range(6):
            worked: Counter[str] = Counter()
            for weekday in range(7):
                day = first_sunday + timedelta(weeks=week, days=weekday)
                yesterday = _pick_staff_for_day(team, worked, yesterday if weekday else [], rng)
                worked.update(yesterday)
                rows += [f"{name},{day},{','.join(team.hours)}" for name in yesterday]
    return "\n".join(rows)


def _pick_staff_for_day(
    team: Team, worked: Counter[str], yesterday: list[str], rng: random.Random
) -> list[str]:
    def reluctance(name: str) -> float:
        return worked[name] - 1.2 * (name in yesterday) + rng.random()

    free = [name for name in team.names if worked[name] < SHIFTS_A_WEEK]
    return sorted(free, key=reluctance)[: team.each_day]
