"""Finding something to act on. The limits here keep a floor the same size for the whole soak."""

from datetime import timedelta

from benchmarks.soak.memory import HOURS_AHEAD
from benchmarks.soak.staff import NURSE
from benchmarks.soak.turn import NothingToDo

MOST_ON_OFFER = 12

SHIFTS = """
SELECT id, unit_id, holder_id, role_id, starts_at, ends_at, piece_of FROM roster_shift shift
WHERE unit_id = %(unit)s AND cancelled_at IS NULL AND ends_at > now() + interval '2 hours'
"""
NOT_BEGUN = " AND starts_at > now() + interval '1 hour'"
HELD = " AND holder_id IS NOT NULL"
# A float's shift is hers, but on a unit whose pages she cannot open.
HELD_BY_STAFF = """ AND holder_id IN (
  SELECT person_id FROM staff_membership WHERE unit_id = %(unit)s AND left_at IS NULL
)"""
UNPOSTED = " AND id NOT IN (SELECT shift_id FROM claims_posting WHERE status = 'open')"

POSTINGS = """
SELECT number AS id, giver_id, holder_id, role_id, posting.starts_at, posting.ends_at, held_for_id
FROM claims_posting posting JOIN roster_shift shift ON shift.id = shift_id
WHERE posting.unit_id = %(unit)s AND status = 'open' AND closes_at > now() AND offered_to IS NULL
"""
FIRST_COME = " AND phase_ends_at IS NULL"
OF_A_NURSE = " AND giver_id IS NOT NULL"

FREE = """
SELECT person_id AS id FROM staff_membership member
WHERE unit_id = %(unit)s AND role_id = %(role)s AND access >= %(access)s AND left_at IS NULL
AND NOT EXISTS (
  SELECT FROM roster_shift WHERE holder_id = member.person_id AND cancelled_at IS NULL
    AND starts_at > %(start)s - interval '2 days' AND starts_at < %(end)s AND ends_at > %(start)s
)
"""
REST = timedelta(hours=8)


def free_for(turn, hours, most=1):
    """People in that role with no work near those hours. The rules may still refuse them."""
    near = {"start": hours.starts_at - REST, "end": hours.ends_at + REST}
    # Most shifts of a charge nurse's need another.
    is_like_her = hours.holder_id and turn.chance(0.9)
    access = turn.people[hours.holder_id].access if is_like_her else NURSE
    found = turn.some(FREE, most, role=hours.role_id, access=access, **near)
    return [turn.people[one.id] for one in found]


def require_room_on_offer(turn):
    if len(turn.rows(POSTINGS)) >= MOST_ON_OFFER:
        raise NothingToDo


def surplus(turn):
    """Of the unit's hours, against what it began with."""
    return turn.rows(HOURS_AHEAD)[0].hours - turn.memory.usual_hours[turn.unit]
