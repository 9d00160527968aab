"""Which texts are call-offs or late arrivals, and which shift each one means."""

import re
from datetime import timedelta

import pytest

from claims.staff.changes import OPERATOR
from claims.staff.units import change_unit
from claims.swaps.models import CallOff
from notifications.models import Message
from shiftswap.sms.reading_absences import read_call_off, read_minutes_late
from tests.support.floor import DAY, FRI, MON, NIGHT, THU, TUE, WED

CALL_OFFS = """
SICK
sick.
Sick 🤒
I'm sick
I’m sick, can’t come in at 7
I am sick today, sorry
Calling in sick
calling off tonight
I need to call off
I'm going to have to call off
I'll be out sick on Tuesday
I can't come in to work in the morning
calling out, fever 102
I need to go home sick
Calling out for tomorrow
I can't come in
Can't make it in tomorrow morning
cant work tuesday night
I won't be in today
I won't be able to come in
Not coming in today
Hi, this is Maria. I'm sick with a fever and can't make my shift
Not feeling well, calling in
My kid is sick, I can't come in
I'm too sick to work
Car trouble, can't make it
sick 7a-7p
SICK WED 0700
I'm sick - Maria Lopez RN
"""
NOT_CALL_OFFS = """
I'm not sick
not sick anymore
no longer sick
I'm not calling off
Don't call off
never mind, not calling in sick
sick?
Can I call in sick
Am I calling off
How do I call off
Should I call in sick today
Who is sick
Denise is sick
Denise can't come in
she's sick
My kid is sick
I was sick
I might be sick
if I'm sick
sick of this
sick and tired
I'm sick but I'll be there
I'm sick but coming in
I'm sick, on my way
I'm sick, will be in
I'm sick, I will work
I'm sick, going in
sick, still on for today
I feel sick at work
can't come in until 9
can't come in early
I can come in
can't come in today or tomorrow
sick today and tomorrow
sick 2 days
sick 519
SICK 7/4
sick next Friday
I can't work Tuesdays
can't work the extra shift
calling in 5 min
sick, jk
I'll call in
sick 😂
estoy enferma
Liked “4 West: Maria Lopez can't work Tue Mar 2 7a-7p”
"""
LATE = {
    "LATE 20": 20,
    "20 minutes late for work": 20,
    "late20": 20,
    "Late: 20 min": 20,
    "Running 20 min late": 20,
    "I'll be about 15 minutes late, sorry": 15,
    "stuck in traffic, 10-15 mins late": 15,
    "running half an hour late": 30,
    "Gonna be an hour late": 60,
    "2 hrs late": 120,
    "LATE 0": 0,
    "I'll be on time": 0,
}
NOT_LATE = [
    *("LATE", "running late", "not late 20", "I won't be 20 min late", "late 20?", "20"),
    *("can I be 20 min late", "I can stay late 2 hours", "Denise is 20 min late", "late 7:20"),
    *("1.5 hours late", "1 hour 30 min late", "20 min late tomorrow", "late -20 +5", "later 20"),
    *("I will work 2 hours late", "not on time", "can't make it on time"),
]


def test_plain_call_offs_are_read():
    missed = [
        body
        for body in CALL_OFFS.strip().split("\n")
        if not read_call_off(body, signed="Maria Lopez")
    ]

    assert missed == []


def test_no_negation_question_or_condition_is_read_as_one():
    read = [
        body
        for body in NOT_CALL_OFFS.strip().split("\n")
        if read_call_off(body, signed="Maria Lopez")
    ]

    assert read == []
    assert not read_call_off("I'm sick" + " " * 400 + "not really", signed="Maria Lopez")


def test_minutes_late_are_read_only_when_they_are_plain():
    found = {body: read_minutes_late(body, signed="Maria Lopez") for body in [*LATE, *NOT_LATE]}

    assert {body: minutes for body, minutes in found.items() if minutes != LATE.get(body)} == {}


@pytest.mark.parametrize(
    ("now", "shifts", "body", "meant"),
    [
        ((TUE, "04:30"), [(TUE, DAY), (WED, DAY)], "SICK", (TUE, DAY)),
        ((MON, "20:00"), [(TUE, DAY), (WED, DAY)], "can't come in at 7", (TUE, DAY)),
        ((TUE, "04:30"), [(TUE, DAY), (FRI, DAY)], "sick, can't work Friday", (FRI, DAY)),
        ((TUE, "01:00"), [(TUE, DAY)], "sick tomorrow", (TUE, DAY)),
        ((TUE, "10:00"), [(TUE, DAY), (WED, DAY)], "sick tomorrow", (WED, DAY)),
        ((TUE, "10:00"), [(TUE, DAY), (WED, DAY)], "sick today", (TUE, DAY)),
        ((TUE, "02:00"), [(MON, NIGHT)], "SICK", (MON, NIGHT)),
        ((TUE, "02:00"), [(MON, NIGHT), (MON + timedelta(7), NIGHT)], "sick mon", (MON, NIGHT)),
        ((TUE, "09:00"), [(TUE, "08:00-12:00"), (TUE, NIGHT)], "calling off tonight", (TUE, NIGHT)),
        ((TUE, "10:00"), [(TUE, DAY), (WED, DAY)], "SICK", None),
        ((TUE, "01:00"), [(TUE, DAY), (WED, DAY)], "sick tomorrow", None),
        ((TUE, "04:30"), [(THU, DAY)], "SICK", None),
        ((TUE, "04:30"), [(TUE, DAY)], "sick Friday", None),
        ((TUE, "04:30"), [(TUE, DAY)], "can't come in at 11", None),
        ((TUE, "04:30"), [(TUE, DAY)], "can't work tonight", None),
        ((TUE, "04:30"), [], "SICK", None),
    ],
)
def test_a_text_means_one_workday_or_is_asked_about(staffed_floor, now, shifts, body, meant):
    floor = staffed_floor
    made = {shift: floor.shift(floor.maria, *shift) for shift in shifts}
    floor.set_clock(floor.at(*now))

    floor.reply(floor.maria, body)

    assert [request.shift for request in CallOff.objects.all()] == ([made[meant]] if meant else [])
    answer = floor.text(floor.maria)
    assert ("NOT recorded" in answer) == (not meant)
    assert "(202) 555-0100" in answer


@pytest.mark.parametrize("clock_24h", [False, True])
@pytest.mark.parametrize(
    "shifts",
    [[(TUE, DAY), (WED, DAY)], [(TUE, "06:30-12:00"), (TUE, NIGHT)], [(TUE, DAY), (TUE, NIGHT)]],
)
def test_each_reply_that_the_question_offers_means_its_shift(staffed_floor, shifts, clock_24h):
    floor = staffed_floor
    change_unit(by=OPERATOR, unit=floor.unit, settings={"clock_24h": clock_24h})
    made = [floor.shift(floor.maria, *shift) for shift in shifts]
    floor.set_clock(floor.at(TUE, "10:00"))
    floor.reply(floor.maria, "I'm sick")

    for choice in re.findall(r"(SICK .*?) for", floor.text(floor.maria)):
        floor.reply(floor.maria, choice)

    assert [request.shift for request in CallOff.objects.order_by("pk")] == made


@pytest.mark.parametrize(
    ("body", "offered"),
    [
        ("SICK 3/5", ["SICK FRI"]),
        ("sick March 5th", ["SICK FRI"]),
        ("I'm sick and will probably miss Friday", ["SICK FRI"]),
        ("I'm sick as a dog", ["SICK TUE"]),
        ("SICK 3/19", []),
    ],
)
def test_an_unclear_call_off_is_offered_only_the_day_that_it_names(staffed_floor, body, offered):
    floor = staffed_floor
    floor.shift(floor.maria, TUE), floor.shift(floor.maria, FRI)

    floor.reply(floor.maria, body)

    answer = floor.text(floor.maria)
    assert "NOT recorded" in answer
    assert re.findall(r"SICK\b[ A-Z]*?(?= for|,)", answer) == offered


def test_saying_it_again_never_calls_off_for_the_next_shift(staffed_floor):
    floor = staffed_floor
    floor.shift(floor.maria, TUE), floor.shift(floor.maria, WED)
    floor.set_clock(floor.at(TUE, "06:55"))
    floor.reply(floor.maria, "SICK"), floor.reply(floor.maria, "SICK")
    assert "already called off" in floor.texts(floor.maria)[-1]
    floor.reply(floor.grace, f"APPROVE {CallOff.objects.get().number}")
    floor.wait(minutes=10)

    floor.reply(floor.maria, "SICK")

    assert (
        "already off Tue Mar 2 7a-7p. To call off for another shift, reply SICK WED"
        in floor.texts(floor.maria)[-1]
    )
    assert CallOff.objects.count() == 1


def test_cant_work_after_an_offer_is_not_a_call_off(staffed_floor):
    floor = staffed_floor
    floor.shift(floor.choose(floor.maria, wants_offers=True), TUE)
    floor.vacancy(FRI)
    assert "TAKE" in floor.text(floor.maria)

    floor.reply(floor.maria, "Sorry, can't work")

    assert "NOT recorded" in floor.text(floor.maria)
    assert not CallOff.objects.exists()
    floor.reply(floor.maria, "SICK")
    assert CallOff.objects.exists()


def test_every_answer_fits_two_segments_with_the_longest_names(staffed_floor):
    floor = staffed_floor
    change_unit(by=OPERATOR, unit=floor.unit, settings={"name": "W" * 40})
    for person in floor.maria, floor.grace, floor.pat:
        floor.choose(person, name=person.name.split()[0] + " " + "n" * 70)
    floor.shift(floor.maria, MON, "19:30-07:30"), floor.shift(floor.maria, TUE, "19:30-07:30")
    floor.set_clock(floor.at(MON, "20:00"))
    unclear = ["qué?", "approve it, I have the flu", "take that?", "stop my shift", "a bit late"]

    for body in [*unclear, "SICK", "LATE 45", "SICK MON", *unclear, "SICK MON", "SICK TUE", "UNDO"]:
        floor.reply(floor.maria, body)
    floor.wait(minutes=10)
    number = CallOff.objects.earliest("pk").number
    for body in ["huh", f"DENY {number}", f"APPROVE {number}", f"APPROVE {number}"]:
        floor.reply(floor.grace, body)
    floor.reply(floor.maria, f"UNDO {number + 1}")
    for body in [*unclear, "SICK MON", "UNDO"]:
        floor.reply(floor.maria, body)

    assert list(Message.objects.filter(segments__gt=2).values_list("body")) == []
    assert Message.objects.count() > 30
