"""A unit's circumstances are everything that decides who can be offered its shifts.

A wave that runs out of people stores their checksum, and runs again when the checksum changes. It
covers whole rows, so no action has to report a change, and a new column counts by itself. It
covers nothing that a wave writes, so no wave can wake itself or another.
"""

from datetime import UTC, datetime, time

from django.db.models import Q

from claims.staff.fingerprints import fingerprint
from claims.staff.models import Person, Unit
from claims.staff.texting import devices_of
from claims.swaps.guests import invited_to
from claims.swaps.models import RecordLine
from claims.swaps.schedules import REACH
from notifications.channels.sms.optouts import stopped_among
from notifications.database import fetch_rows

_CHECKSUM = """
SELECT sum(hashtextextended(fact, 0))::text FROM (
    SELECT (to_jsonb(unit) - 'version')::text FROM staff_unit unit WHERE id = %(unit)s
    UNION ALL SELECT role::text FROM staff_role role WHERE unit_id = %(unit)s
    UNION ALL SELECT (to_jsonb(person) - 'last_login')::text FROM staff_person person
        WHERE id = ANY(%(people)s)
    UNION ALL SELECT member::text FROM staff_membership member WHERE person_id = ANY(%(people)s)
    UNION ALL SELECT shift::text FROM roster_shift shift
        WHERE (unit_id = %(unit)s OR holder_id = ANY(%(people)s)) AND starts_at >= %(since)s
    UNION ALL SELECT leave::text FROM roster_leave leave
        WHERE person_id = ANY(%(people)s) AND day >= %(since)s::date
    UNION ALL SELECT request::text FROM roster_daysoff request
        WHERE person_id = ANY(%(people)s) AND status = 'waiting'
    UNION ALL SELECT number::text FROM claims_calloff
        WHERE person_id = ANY(%(people)s) AND status = 'waiting'
    UNION ALL SELECT wish::text FROM roster_wished wish WHERE person_id = ANY(%(people)s)
    UNION ALL SELECT claim::text FROM claims_claim claim WHERE status = 'pending'
        AND (taker_id = ANY(%(people)s) OR in_return_id IS NOT NULL AND EXISTS (
            SELECT FROM claims_posting WHERE number = posting_id AND giver_id = ANY(%(people)s)))
    UNION ALL SELECT line::text FROM claims_recordline line
        JOIN claims_posting ON number = posting_id
        WHERE unit_id = %(unit)s AND ends_at >= %(since)s AND what = ANY(%(answers)s)
) AS facts (fact)
"""


def horizon(now: datetime) -> datetime:
    """Return how far back a checksum reads. It is the same all day, so that waves can share one."""
    return datetime.combine(now.astimezone(UTC).date(), time(), UTC) - REACH


def checksum_of(unit: Unit, since: datetime) -> str:
    reached = Q(pk__in=unit.memberships.current().values("person"))
    if unit.widens:
        reached |= Q(pk__in=invited_to(unit).values("person"))
    people = list(Person.objects.filter(reached).only("phone", "uses_push"))
    subject = {
        "unit": unit.pk,
        "people": [person.pk for person in people],
        "since": since,
        "answers": [answer.value for answer in RecordLine.ANSWERS],
    }
    [(rows,)] = fetch_rows(_CHECKSUM, subject)
    stopped = stopped_among(person.phone for person in people)
    return fingerprint([rows, sorted(stopped), sorted(devices_of(people))])
