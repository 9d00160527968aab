import re

from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import cancel_shift, set_shift_requirements
from tests.claims.swaps.test_offers import hire, offered
from tests.ledger.reading import articles
from tests.support.floor import MON
from tests.support.refusals import refused


def cards(floor, person, on_screen=None):
    shown = {"shown": f"posting-{on_screen.number}"} if on_screen else {}
    html = floor.browser(person).get("/", shown, headers={"HX-Request": "true"}).text
    return [(state, int(pk), "2 open" in its) for state, pk, its in articles(html, "posting")]


def test_twins_are_one_card_and_one_text(floor, twins):
    nurses = hire(floor, 7)

    assert "7a-7p (2 open). Reply TAKE" in floor.text(nurses[0])
    assert offered(floor, nurses) == nurses[1:5]
    floor.wait(days=1)
    assert offered(floor, nurses) == nurses[5:]
    assert cards(floor, floor.denise) == [("takeable", twins[0].number, True)]


def test_another_qualification_makes_another_card(floor, twins):
    floor.qualify(floor.denise, "ACLS")
    set_shift_requirements(by=floor.grace, shift=twins[1].shift, requires=["ACLS"])

    assert [count for *_, count in cards(floor, floor.denise)] == [False, False]


def test_any_number_acts_on_the_group_and_a_repeat_takes_no_second(floor, twins):
    first, second = twins
    for nurse, posting in [(floor.denise, first), (floor.denise, first), (floor.denise, second)]:
        floor.reply(nurse, f"TAKE {posting.number}")
    assert (floor.holder(first), floor.holder(second)) == (floor.denise, None)

    floor.reply(floor.linh, f"TAKE {first.number}")
    assert floor.holder(second) == floor.linh
    with refused(Code.ALREADY_DONE):
        floor.claim(floor.linh, first)
    floor.reply(floor.linh, f"UNDO {first.number}")

    assert (floor.holder(first), floor.holder(second)) == (floor.denise, None)
    assert sum("Confirmed" in text for text in floor.texts(floor.denise)) == 1


def test_a_card_on_screen_keeps_its_place_whichever_twin_goes(floor, twins):
    first, _ = twins
    floor.claim(floor.denise, first)
    assert cards(floor, floor.linh, first) == [("takeable", first.number, False)]

    tapped = floor.browser(floor.linh).post(
        f"/postings/{first.number}/claim/", headers={"HX-Request": "true"}
    )

    assert f'class="card won" id="posting-{first.number}"' in tapped.text
    floor.wait(minutes=11)
    assert cards(floor, floor.linh, first) == [("won", first.number, False)]
    assert cards(floor, floor.maria, first) == [("taken", first.number, False)]


def test_the_offers_go_on_when_the_twin_that_sent_them_is_canceled(floor, twins):
    nurses = hire(floor, 7)
    floor.clear_texts()

    cancel_shift(by=floor.grace, shift=twins[0].shift)

    floor.wait(minutes=20)
    assert offered(floor, nurses[5:]) == nurses[5:]
    assert floor.claim(nurses[0], twins[0]).posting == twins[1]


def test_a_sick_call_is_not_held_up_by_an_ordinary_twin(floor):
    nurses = hire(floor, 7)
    floor.vacancy()
    floor.clear_texts()

    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))

    assert offered(floor, nurses) == nurses[5:]


def test_offers_still_in_line_for_a_twin_that_is_taken_go_for_the_other(floor, settings):
    settings.SMS_PER_SECOND = 0.1
    nurses = hire(floor, 4)
    first, second = floor.vacancy(MON, "12:00-19:00"), floor.vacancy(MON, "12:00-19:00")
    floor.work()

    floor.claim(floor.denise, first)
    floor.wait(minutes=2)

    numbers = [re.search(r"TAKE (\d+)", floor.text(nurse))[1] for nurse in nurses]
    assert sorted(map(int, numbers)) == [first.number, *[second.number] * 3]
