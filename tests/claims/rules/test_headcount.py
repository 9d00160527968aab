"""The one count, on its own. Times are hours from an arbitrary midnight."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claims.rules.headcount import Headcount

HANDOVER = timedelta(minutes=30)
MIDNIGHT = datetime(2027, 3, 1, tzinfo=UTC)


def count(needs, shifts, handover=HANDOVER):
    """Take and give times in hours."""

    def dated(rows):
        return [
            (MIDNIGHT + timedelta(hours=start), MIDNIGHT + timedelta(hours=end), figure)
            for start, end, figure in rows
        ]

    return [
        (*((moment - MIDNIGHT) / timedelta(hours=1) for moment in stretch[:2]), *stretch[2:])
        for stretch in Headcount(dated(needs), dated(shifts), handover).stretches
    ]


def rows_with(figures):
    halves = st.tuples(st.integers(0, 24), st.integers(1, 16), figures)
    return st.lists(halves.map(lambda row: (row[0] / 2, sum(row[:2]) / 2, row[2])), max_size=6)


def figures_at(hour, rows):
    return [tuple(figures) for start, end, *figures in rows if start <= hour < end]


def counted_by_hand(hour, needs, shifts):
    held = [is_held for (is_held,) in figures_at(hour, shifts)]
    needed = max((number for (number,) in figures_at(hour, needs)), default=len(held))
    return [(needed, sum(held))] if needed else []


@given(rows_with(st.integers(1, 3)), rows_with(st.booleans()))
def test_every_moment_has_its_own_figures_or_those_of_one_side_of_a_handover(needs, shifts):
    exact, with_handover = count(needs, shifts, timedelta()), count(needs, shifts)

    for hour in (half / 2 for half in range(42)):
        assert figures_at(hour, exact) == counted_by_hand(hour, needs, shifts)
        nearby = [counted_by_hand(hour + offset, needs, shifts) for offset in (-0.5, 0, 0.5)]
        assert figures_at(hour, with_handover) in nearby
    for earlier, later in [*pairwise(exact), *pairwise(with_handover)]:
        assert earlier[1] < later[0] or (earlier[1] == later[0] and earlier[2:] != later[2:])


DAYS, NIGHT = [(7, 19.5, True)] * 3, [(19, 31.5, True)]


@pytest.mark.parametrize(
    ("needs", "expected"),
    [
        ([], [(7, 19, 3, 3), (19, 31.5, 1, 1)]),
        ([(7, 19, 3), (19, 31.5, 2)], [(7, 19, 3, 3), (19, 31.5, 2, 1)]),
        ([(7, 19.5, 3), (19, 31.5, 2)], [(7, 19, 3, 3), (19, 31.5, 2, 1)]),
        ([(7, 19.5, 4)], [(7, 19.5, 4, 3), (19.5, 31.5, 1, 1)]),
    ],
)
def test_two_crews_are_not_counted_together_while_they_hand_over(needs, expected):
    assert count(needs, DAYS + NIGHT) == expected


def test_an_overlap_that_is_longer_than_the_handover_counts_both():
    assert count([], [(7, 20, True), (19, 23, True)])[1] == (19, 20, 2, 2)


def test_crews_that_change_after_the_need_does_leave_no_false_gap():
    shifts = [(7, 19.5, True), (19.5, 31, True)]

    assert count([(7, 19, 1), (19, 31, 1)], shifts) == [(7, 31, 1, 1)]


def test_a_brief_shift_is_counted_and_so_is_a_brief_gap():
    assert count([], [(18.75, 19, True)]) == [(18.75, 19, 1, 1)]
    assert count([(7, 19, 1)], [(7, 15, True), (15.25, 19, True)])[1] == (15, 15.25, 1, 0)
