"""These functions find the person that a command names by phone number."""

from claims.staff.models import Membership, Person
from claims.staff.refusals import Code, Refusal
from shiftswap.web.signin.codes import find_phone


def member_with_phone(phone: str) -> Membership:
    if member := Membership.objects.current().filter(person__phone=find_phone(phone)).first():
        return member
    raise Refusal(Code.NOT_ON_STAFF, f"Nobody on any unit's staff has the number {phone}.")


def person_with_phone(phone: str) -> Person:
    """Return the person with this phone number, even if they have left."""
    if person := Person.objects.filter(phone=find_phone(phone)).first():
        return person
    raise Refusal(Code.NOT_ON_STAFF, f"Nobody has the number {phone}.")
