"""The rules look only near a change. They must say what a look at the whole schedule would."""

from datetime import UTC, datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from claims.rules import fatigue, verdict
from claims.rules.facts import JobRequirements, Nurse, Slot
from claims.rules.policy import Policy
from claims.staff.formats.local_time import LocalClock

CLOCK = LocalClock(ZoneInfo("America/New_York"))
ALL_TIME = datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)

gaps = st.sampled_from([-0.5, 0, 4, 9, 12, 16, 36, 47, 49, 60, 100])
lengths = st.sampled_from([1.5, 4, 8.5, 12.5, 24])
policies = st.builds(
    Policy,
    split_nights=st.booleans(),
    rest_hours=st.sampled_from([10, 48]),
    run_days=st.sampled_from([2, 6]),
    workweek_starts=st.sampled_from(["2026-01-04T01:30", "2026-01-05T07:00"]),
)


def laid_end_to_end(pattern):
    end = datetime(2027, 3, 5, tzinfo=UTC)  # the clocks change nine days on
    for number, (gap, length) in enumerate(pattern, 1):
        start = end + timedelta(hours=gap)
        end = start + timedelta(hours=length)
        yield Slot(start, end, end - timedelta(minutes=30), number)


@settings(max_examples=300)
@given(st.lists(st.tuples(gaps, lengths), min_size=8, max_size=20), policies, st.data())
def test_looking_near_the_change_misses_nothing(pattern, policy, data):
    gains, lost, *others = data.draw(st.permutations(list(laid_end_to_end(pattern))))
    nurse = Nurse("RN", (lost, *others), on_8_80=data.draw(st.booleans()))
    gives_up = data.draw(st.sampled_from([(), (lost,)]))

    def judged():
        return verdict.judge(nurse, gains, JobRequirements("RN"), policy, CLOCK, gives_up=gives_up)

    with (
        patch.object(fatigue, "CLEAR_BREAK", timedelta(days=1000)),
        patch.object(fatigue, "OVER_A_WEEK", timedelta(days=1000)),
        patch.object(verdict, "pay_periods_around", return_value=ALL_TIME),
    ):
        on_the_whole_schedule = judged()

    assert judged() == on_the_whole_schedule
