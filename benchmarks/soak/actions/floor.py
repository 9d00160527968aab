"""These queries find something to act on. Their limits keep a floor the same size all along."""

from datetime import timedelta

from benchmarks.soak.memory import HOURS_AHEAD
from benchmarks.soak.staff import NURSE, Person
from benchmarks.soak.turn import NothingToDo, Row, Turn

MOST_POSTED, MOST_VACANCIES = 6, 8
LEEWAY = timedelta(hours=100)
REST = timedelta(hours=8)

ANY_SHIFTS = """
SELECT id, unit_id, holder_id, role_id, starts_at, ends_at, piece_of, kind FROM roster_shift shift
WHERE unit_id = %(unit)s AND cancelled_at IS NULL AND ends_at > now() + interval '2 hours'
"""
SHIFTS = ANY_SHIFTS + " AND kind = 'floor'"
# Only these days gain and lose hours, so that their total can be compared with the first schedule.
FIRST_SCHEDULE = " AND starts_at < %(horizon)s"
NOT_BEGUN = " AND starts_at > now() + interval '1 hour'"
HELD = " AND holder_id IS NOT NULL"
# A nurse who has floated has a shift on a unit whose pages they cannot open.
HELD_BY_STAFF = """ AND holder_id IN (
  SELECT person_id FROM staff_membership WHERE unit_id = %(unit)s AND left_at IS NULL
)"""
# A long run takes some nurses to their daily limit of texts, after which they cannot swap.
PAUSED = "SELECT id FROM staff_person WHERE paused_until > now()"
UNPOSTED = " AND id NOT IN (SELECT shift_id FROM claims_posting WHERE status = 'open')"

POSTINGS = """
SELECT number AS id, giver_id, holder_id, role_id, posting.starts_at, posting.ends_at, held_for_id
FROM claims_posting posting JOIN roster_shift shift ON shift.id = shift_id
WHERE posting.unit_id = %(unit)s AND status = 'open' AND closes_at > now() AND offered_to IS NULL
"""
FIRST_COME = " AND phase_ends_at IS NULL"
OF_A_NURSE = " AND giver_id IS NOT NULL"
VACANCIES = POSTINGS + " AND giver_id IS NULL"

FREE = f"""
SELECT person_id AS id FROM staff_membership member
WHERE unit_id = %(unit)s AND role_id = %(role)s AND access >= %(access)s AND left_at IS NULL
AND person_id NOT IN ({PAUSED}) AND NOT EXISTS (
  SELECT FROM roster_shift WHERE holder_id = member.person_id AND cancelled_at IS NULL
    AND kind = 'floor'
    AND starts_at > %(start)s - interval '2 days' AND starts_at < %(end)s AND ends_at > %(start)s
)
"""


def free_for(turn: Turn, hours: Row, most: int = 1) -> list[Person]:
    """Return people in that role with no work near those hours. The rules may still refuse them."""
    near = {"start": hours.starts_at - REST, "end": hours.ends_at + REST}
    # Most of a charge nurse's shifts need another charge nurse.
    holder = turn.staff.people.get(hours.holder_id)
    access = holder.access if holder and turn.chance(0.9) else NURSE
    found = turn.sample(FREE, most, role=hours.role_id, access=access, **near)
    return [turn.person(member.id) for member in found]


def require_fewer(turn: Turn, sql: str, *, than: int) -> None:
    if turn.count(sql) >= than:
        raise NothingToDo


def require_room_for_a_vacancy(turn: Turn) -> None:
    require_fewer(turn, VACANCIES, than=MOST_VACANCIES)


def require_hours_to_spare(turn: Turn) -> None:
    if _surplus(turn) < -LEEWAY:
        raise NothingToDo


def require_room_for_hours(turn: Turn) -> None:
    if _surplus(turn) > LEEWAY:
        raise NothingToDo


def _surplus(turn: Turn) -> timedelta:
    """Return how many more hours the unit has ahead than it began with."""
    return turn.rows(HOURS_AHEAD)[0].hours - turn.memory.usual_hours[turn.unit]
