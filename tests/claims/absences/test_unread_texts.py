"""A text that ShiftSwap does not understand reaches a person, if its sender is due at work."""

import pytest

from claims.floating.floats import float_nurse
from claims.swaps.models import CallOff, UnreadText
from tests.support.floor import NIGHT, TUE

SPANISH = "No puedo ir, estoy enferma"


def board(floor, person=None):
    return floor.browser(person or floor.grace).read("/board/")


@pytest.mark.parametrize(
    "body",
    [
        SPANISH,
        "我生病了",
        "Hindi ako makakapasok",
        "take me off tomorrow",
        "<b>hi</b> {{ 1 }} %s",
        "running late",
    ],
)
def test_it_is_on_the_board_in_its_own_words_and_the_sender_is_told(floor, marias, body):
    floor.reply(floor.maria, body)

    answer = floor.text(floor.maria)
    assert "We passed your text to the charge nurse" in answer
    assert "(202) 555-0100" in answer
    assert f"Maria Lopez Tue Mar 2 7a – 7p {body} 4:30a Call Maria Lopez" in board(floor)
    assert "Record sick call" in board(floor)
    assert "<b>hi" not in floor.browser(floor.grace).get("/board/").text
    assert floor.holder(marias) == floor.maria
    assert not CallOff.objects.exists()


def test_only_from_someone_who_is_due_within_12_hours(floor, marias):
    floor.shift(floor.denise, TUE, NIGHT)
    floor.reply(floor.denise, SPANISH)
    assert "Nobody has read your text" in floor.text(floor.denise)
    assert SPANISH not in board(floor)

    floor.wait_until(floor.at(TUE, "07:00"))
    floor.reply(floor.denise, SPANISH)

    assert SPANISH in board(floor)


@pytest.mark.parametrize("body", ["thanks!", "ok", "👍", "SHIFTS", "STOP", "STOP OFFERS"])
def test_what_is_understood_is_not_passed_on(floor, marias, body):
    floor.reply(floor.maria, body)

    assert not UnreadText.objects.exists()


def test_only_that_units_charge_nurses_see_it(floor, marias):
    supervisor = floor.supervisor()
    float_nurse(by=supervisor, shift=marias, to=floor.other_unit)

    floor.reply(floor.maria, SPANISH)

    assert SPANISH in board(floor, floor.outsider)
    assert "1 unread text" in floor.browser(supervisor).read("/house/")
    viewer = floor.browser(floor.supervisor("Vic View", "view"))
    others = [
        board(floor),
        viewer.read("/house/"),
        viewer.read(f"/units/{floor.other_unit.pk}/history/"),
    ]
    assert not [page for page in others if SPANISH in page or "unread" in page]


def test_one_tap_records_the_sick_call_and_clears_the_card(floor, marias):
    floor.reply(floor.maria, SPANISH)
    grace = floor.browser(floor.grace)
    action = floor.url(f"unread/{UnreadText.objects.get().pk}/sick/{marias.pk}/")

    page = grace.tap(action, grace.form("/board/", action))

    assert "Maria Lopez is out. The shift is open." in page
    assert SPANISH not in page
    assert floor.holder(marias) is None


def test_marking_as_read_leaves_a_text_that_came_after_the_page(floor, marias):
    for body in [SPANISH, SPANISH, "Lo siento"]:
        floor.reply(floor.maria, body)
    first, _ = UnreadText.objects.order_by("pk")

    page = floor.browser(floor.grace).tap(floor.url(f"unread/{first.pk}/read/"))

    assert SPANISH not in page
    assert "Lo siento" in page
    assert SPANISH in floor.browser(floor.grace).read(floor.url("status/"))


@pytest.mark.parametrize("body", ["not sick, I'll be there", "my kid is sick but I'm still coming"])
def test_someone_who_says_that_they_are_coming_is_not_told_to_call_off(floor, marias, body):
    floor.reply(floor.maria, body)

    assert floor.text(floor.maria).startswith("4 West: We passed your text")


def test_a_call_off_clears_an_earlier_try_but_no_other_text(floor, marias):
    for body in ["sick tonight", "The med room key is in my pocket"]:
        floor.reply(floor.maria, body)
    assert "sick tonight" in board(floor)

    floor.reply(floor.maria, "SICK")

    assert "sick tonight" not in board(floor)
    floor.clear_texts()
    floor.reply(floor.grace, f"APPROVE {CallOff.objects.get().number}")
    assert "They also sent a text" in floor.texts(floor.grace)[0]
    assert "med room key" in board(floor)


def test_second_thoughts_about_a_call_off_say_that_it_still_stands(floor, marias):
    floor.reply(floor.maria, "SICK")
    floor.clear_texts()

    floor.reply(floor.maria, "never mind, I'm not sick")

    assert f"and nothing changed. Reply UNDO {CallOff.objects.get().number}" in floor.text(
        floor.maria
    )
    assert "never mind" in board(floor)


def test_a_picture_or_a_null_is_passed_on_too(floor, marias):
    floor.reply(floor.maria, ""), floor.reply(floor.maria, "mal\x00ade")

    assert "No words." in board(floor)
    assert "malade" in board(floor)


def test_it_is_erased_after_90_days(floor, marias):
    floor.reply(floor.maria, SPANISH)
    floor.wait(days=89), floor.work("prune_unread_texts")
    assert UnreadText.objects.exists()

    floor.wait(days=2), floor.work("prune_unread_texts")

    assert not UnreadText.objects.exists()
