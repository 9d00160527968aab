"""One unit of any size, with a posting for every two staff. Runs inside `shiftswap shell`."""

import time
from datetime import time as clock_time
from datetime import timedelta

from django.db import connection, transaction

from benchmarks.seeding import area_codes
from claims.roster.models import Shift
from claims.staff.changes import OPERATOR
from claims.staff.models import Access, Membership, Person
from claims.staff.units import add_unit, role_named
from claims.swaps.filling.offers import send_offers
from claims.swaps.postings import post_shift
from notifications.database import database_now

DAYS_AHEAD = range(1, 22)
ROUNDS = 2


@transaction.atomic
def open_unit(name, *, staff):
    """Each nurse works three days in seven, and keeps no quiet hours."""
    unit = add_unit(by=OPERATOR, name=name, timezone="UTC")
    role, today = role_named(unit, "RN"), database_now().date()
    phones = (f"+1{code}55501{line:02}" for code in area_codes() for line in range(100))
    free = (phone for phone in phones if not Person.objects.filter(phone=phone).exists())
    shifts = []
    for number in range(staff):
        person = Person.objects.create(
            name=f"{name} {number}", phone=next(free), quiet_until=clock_time(22)
        )
        access = Access.NURSE if number else Access.CHARGE
        Membership.objects.create(unit=unit, person=person, role=role, access=access)
        for ahead in [days for days in DAYS_AHEAD if (days + number) % 7 < 3]:
            shift = Shift(unit=unit, role=role, holder=person, listed_for=person, source="file")
            day = today + timedelta(days=ahead)
            shift.set_hours(*unit.clock.period(day, clock_time(7), clock_time(19)))
            shifts.append(shift)
    Shift.objects.bulk_create(shifts)
    for shift in shifts[9::18][: staff // 2]:
        post_shift(by=shift.holder, shift=shift)
    connection.cursor().execute("ANALYZE")
    return unit


def seconds_for_all_waves(unit):
    """The first wave of every posting. Nothing is kept."""
    numbers = list(unit.postings.values_list("pk", flat=True))
    with transaction.atomic():
        began = time.perf_counter()
        for number in numbers:
            send_offers.run(number=number, wave=1)
        took = time.perf_counter() - began
        transaction.set_rollback(True)
    connection.cursor().execute("VACUUM ANALYZE")
    return took


def compare():
    units = open_unit("Small", staff=60), open_unit("Large", staff=600)
    rounds = [[seconds_for_all_waves(unit) for unit in units] for _ in range(ROUNDS)]
    print(*map(min, zip(*rounds, strict=True)))
