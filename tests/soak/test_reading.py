"""The soak reads a text by its words alone."""

from datetime import UTC, datetime

import pytest

from benchmarks.soak.reading import Unreadable, hours_in, read

SENT_AT = datetime(2027, 3, 1, 14, tzinfo=UTC)
DAY, NIGHT, LATE = "Wed Mar 3 7a-7:30p", "Thu Mar 4 7p-Fri 7:30a", "Wed Mar 3 11a-7:30p"


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        (f"Confirmed. You work {NIGHT} (RN) for Ann. Mistake? Reply UNDO 4", [("ON", NIGHT)]),
        (f"Ann took your {DAY} shift. You still work {LATE}.", [("OFF", DAY), ("ON", LATE)]),
        (f"Ann took the open RN {DAY} shift.", []),
        (f"Ann gave back {DAY}. It is your shift again until someone takes it.", [("ON", DAY)]),
        (f"Ann gave back {DAY}. The shift is open again.", []),
        (f"Ann canceled your {DAY} shift. Do not come in.", [("OFF", DAY)]),
        (f"Ann moved your {DAY} shift. You now work {LATE}.", [("OFF", DAY), ("ON", LATE)]),
        (f"Your claim on {DAY} was not approved. You are not working that shift.", [("OFF", DAY)]),
        (f"Ann's claim on {DAY} was not approved. You still work that shift.", [("ON", DAY)]),
        (
            f"Your trade of {DAY} for Ann's {NIGHT} was not approved. Neither shift was traded.",
            [("OFF", NIGHT), ("ON", DAY)],
        ),
        (
            f"Your schedule changed. You now work {DAY}; {NIGHT}. You are not working {LATE}. "
            "See x",
            [("OFF", LATE), ("ON", DAY), ("ON", NIGHT)],
        ),
        (f"You work {DAY} and 3 more. Open: {NIGHT} TAKE 4.", [("ON", DAY)]),
        (f"Urgent: Open RN shift {DAY}. Reply TAKE 4", []),
        (f"{DAY}: Someone else just claimed this shift.", []),
        (f"Ann called you in. You work {LATE}.", [("ON", LATE)]),
        (
            f"Your time-off request for Wed Mar 3 was approved. You are not working {DAY}.",
            [("OFF", DAY)],
        ),
        ("Your time-off request for Wed Mar 3 was declined. Your shifts have not changed.", []),
    ],
)
def test_a_text_says_which_hours_are_worked(words, meaning):
    statements = read(f"North: {words}", SENT_AT)

    assert [(said.says.name, said.hours) for said in statements] == [
        (says, hours_in(hours, SENT_AT)) for says, hours in meaning
    ]


@pytest.mark.parametrize(
    ("words", "off", "on"),
    [
        (f"Sam floated you to South for {DAY} (RN). Report there.", "North", "South"),
        (f"Your float to South is canceled. You work {DAY} here on North.", "South", "North"),
    ],
)
def test_a_float_speaks_of_both_units(words, off, on):
    statements = read(f"North: {words}", SENT_AT)

    assert [(said.says.name, said.unit) for said in statements] == [("OFF", off), ("ON", on)]


def test_hours_are_the_units_own_across_a_new_year_and_a_change_of_the_clocks():
    assert hours_in("Sat Mar 13 7p-Sun 7:30a", datetime(2026, 12, 30, tzinfo=UTC)) == (
        datetime(2027, 3, 14, 0, tzinfo=UTC),
        datetime(2027, 3, 14, 11, 30, tzinfo=UTC),
    )


def test_a_text_in_new_words_is_not_passed_over():
    with pytest.raises(Unreadable):
        read(f"North: {DAY} has gone to Ann.", SENT_AT)
