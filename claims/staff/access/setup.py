"""The one-time setup link turns an empty installation into a unit with a scheduler."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.db import connection, transaction
from django.urls import reverse

from claims.staff.changes import OPERATOR
from claims.staff.models import Person, Unit
from claims.staff.people import Details, add_member
from claims.staff.refusals import Code, Refusal
from claims.staff.units import add_unit

LINK_LIFE = timedelta(days=7)
_SALT = "setup"


def needs_setup() -> bool:
    return not Person.objects.exists()


def setup_link() -> str:
    return settings.PUBLIC_URL + reverse("setup", args=[signing.dumps(1, salt=_SALT)])


def opens_setup(token: str) -> bool:
    try:
        signing.loads(token, salt=_SALT, max_age=LINK_LIFE)
    except signing.BadSignature:
        return False
    return needs_setup()


@transaction.atomic
def set_up(*, unit_name: str, scheduler: Details, **choices: Any) -> Unit:
    with connection.cursor() as cursor:  # There is no row to lock yet.
        cursor.execute("LOCK TABLE staff_person IN SHARE ROW EXCLUSIVE MODE")
    if not needs_setup():
        raise Refusal(Code.TOO_LATE, "This link has been used. Sign in instead.")
    unit = Unit.objects.filter(name__iexact=unit_name).first() or add_unit(
        by=OPERATOR, name=unit_name, **choices
    )
    add_member(by=OPERATOR, unit=unit, details=scheduler)
    return unit
