from datetime import time, timedelta

from django.utils import timezone

from claims.planning.grid.editing import add_draft_shift
from claims.planning.grid.letters import usual_hours
from claims.roster.models import shift_hours
from tests.support.floor import DAY, NIGHT, WED


def test_one_odd_shift_does_not_take_the_first_button(floor):
    for offset in range(6):
        floor.shift(floor.maria, WED + timedelta(days=offset), DAY)
    floor.shift(floor.denise, WED, NIGHT)
    floor.shift(floor.denise, WED + timedelta(days=2), NIGHT)
    short = shift_hours(floor.unit.clock, WED, time(7), time(15))
    add_draft_shift(by=floor.pat, unit=floor.unit, holder=floor.linh, hours=short)

    assert usual_hours(floor.unit, timezone.now()) == [
        (time(7), time(19)),
        (time(19), time(7)),
        (time(7), time(15)),
    ]
