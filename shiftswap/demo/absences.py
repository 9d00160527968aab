"""This module gives the demo a message, a call-off, a late arrival and a text in Spanish."""

from datetime import datetime, timedelta

from claims.messages.actions import acknowledge, send_message
from claims.messages.drafts import Draft
from claims.roster.models import Shift
from claims.staff.models import Access, Person, Unit
from notifications.database import database_now
from notifications.queue.presence import check_in, check_out
from notifications.queue.timers import disarm
from shiftswap.demo import clock
from shiftswap.demo.floor import HAS_A_LANDLINE, VISITOR_PERSONAS
from shiftswap.demo.models import Bubble
from shiftswap.demo.phones import send_from

SNOW = "Snow is forecast for tomorrow. Allow extra time, and park in the garage, not lot B."


def next_shift_to_miss(unit: Unit, after: datetime) -> Shift:
    """Return the next shift of a nurse who has no other part in the demo."""
    shifts = unit.shifts.standing().on_the_floor().filter(starts_at__gt=after, postings=None)
    nurses = shifts.filter(role__name="RN", holder__memberships__access=Access.NURSE)
    free = nurses.filter(holder__call_offs=None, holder__late_arrivals=None)
    others = free.exclude(holder__name__in=[*VISITOR_PERSONAS, HAS_A_LANDLINE, "Noah Fischer"])
    return others.earliest("starts_at", "pk")


def text_in(person: Person | None, body: str) -> None:
    """Send a text while a worker is running, or the answer would say that texts are stuck."""
    assert person
    check_in()
    disarm("chore")
    send_from(str(person.phone), body)
    clock.run_until(database_now())
    check_out()


def send_the_snow_message(unit: Unit, sender: Person) -> None:
    plan = send_message(by=sender, draft=Draft(body=SNOW, units=[unit], days=3))
    clock.run_until(database_now() + timedelta(minutes=10))
    # Maria Lopez still has it pinned, as do a few others.
    for person in [person for person in plan.reached if person.name != "Maria Lopez"][4:]:
        if Bubble.objects.filter(phone=person.phone, body__contains=SNOW).exists():
            send_from(str(person.phone), "OK")
    acknowledge(by=Person.objects.get(name="Denise Carter"), message_ids=[plan.message.pk])


def play(unit: Unit, other_unit: Unit, now: datetime) -> None:
    late = next_shift_to_miss(unit, now)
    text_in(late.holder, "Running 20 min late")
    sick = next_shift_to_miss(unit, now)
    text_in(sick.holder, f"SICK {unit.clock.weekday(sick.starts_at).upper()}")
    text_in(
        next_shift_to_miss(other_unit, now).holder,
        "Hola, mi hijo está enfermo y no sé si puedo ir",
    )
