"""The allowance limits how many texts one nurse can cause in a day by posting and undoing.

Backing out is never refused, and neither is anything that a charge nurse does for the unit.
"""

from datetime import timedelta

from claims.staff.changes import Change
from claims.staff.models import Person
from claims.staff.refusals import Code, Refusal
from notifications.questions import count_set_off_by

MOST_TEXTS_A_DAY = 200
DAY = timedelta(hours=24)


def draw_on_allowance(change: Change, person: Person) -> None:
    require_allowance(change, Person.objects.get(pk=person.pk))
    pause_if_over_allowance(change, person)


def require_allowance(change: Change, person: Person) -> None:
    """Refuse if the person's swaps are paused.

    This makes no query, so that a claim stays cheap. `person` must be freshly read.
    """
    if person.paused_until and change.now < person.paused_until:
        raise Refusal(
            Code.LIMIT,
            f"Your swaps have caused {MOST_TEXTS_A_DAY} texts in a day, which is the limit. Until "
            f"{change.unit.clock.moment(person.paused_until)}, ask the charge nurse to make "
            "changes for you.",
        )


def pause_if_over_allowance(change: Change, person: Person) -> None:
    """Pause the person's swaps for a day if those swaps have caused too many texts."""
    if (
        count_set_off_by(change.unit.allowance_key_for(person.pk), since=change.now - DAY)
        >= MOST_TEXTS_A_DAY
    ):
        unpaused = Person.objects.filter(pk=person.pk).exclude(paused_until__gt=change.now)
        unpaused.update(paused_until=change.now + DAY)
