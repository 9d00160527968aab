"""Nobody is taken off a shift by someone who has not seen their latest text."""

from claims.floating.floats import float_nurse
from claims.swaps.absences.call_offs import call_off
from claims.swaps.models import UnreadText
from tests.claims.absences.steps import accept, board
from tests.support.floor import FRI, THU, TUE, WED

COMING = "never mind, I feel better and will come in"


def think_again(floor):
    floor.wait(minutes=1)
    floor.reply(floor.maria, COMING)
    floor.clear_texts()


def test_approve_is_refused_after_a_later_text_even_if_someone_read_it(floor, marias, waiting):
    think_again(floor)
    floor.browser(floor.pat).tap(floor.url(f"unread/{UnreadText.objects.get().pk}/read/"))

    floor.reply(floor.grace, f"APPROVE {waiting.number}")

    answer = floor.text(floor.grace)
    assert "Nothing changed, because Maria Lopez has sent another text." in answer
    assert "feel better" not in answer
    assert floor.holder(marias) == floor.maria
    assert COMING in floor.browser(floor.grace).read(f"/shifts/{marias.pk}/")


def test_accept_works_only_from_a_card_that_shows_the_later_text(floor, marias, waiting):
    grace, action = floor.browser(floor.grace), floor.url(f"call-offs/{waiting.number}/accept/")
    old_form = grace.form("/board/", action)
    think_again(floor)

    page = grace.tap(action, old_form)

    assert f"texted since: {COMING} 4:31a Accept and send offers" in page
    assert floor.holder(marias) == floor.maria
    assert "Maria Lopez is out." in grace.tap(action, grace.form("/board/", action))
    assert COMING not in board(floor)


def test_a_text_is_later_than_a_delayed_call_off_by_when_each_was_sent(floor, marias):
    floor.wait(minutes=5)
    floor.reply(floor.maria, COMING)
    floor.wait(minutes=1)

    call_off(by=floor.maria, shift=marias, asked_at=floor.at(TUE, "04:31"))

    assert f"texted since: {COMING} 4:35a" in board(floor)


def test_record_sick_call_is_refused_after_a_newer_text(floor, marias):
    floor.reply(floor.maria, "No puedo ir")
    grace = floor.browser(floor.grace)
    action = floor.url(f"unread/{UnreadText.objects.get().pk}/sick/{marias.pk}/")
    old_form = grace.form("/board/", action)
    think_again(floor)

    page = grace.tap(action, old_form)

    assert "Nothing changed, because Maria Lopez has sent another text." in page
    assert "No puedo ir" in page
    assert floor.holder(marias) == floor.maria
    assert floor.texts(floor.maria) == []


def test_the_text_reaches_every_unit_that_could_accept(floor, marias):
    friday = floor.shift(floor.maria, FRI)
    float_nurse(by=floor.supervisor(), shift=friday, to=floor.other_unit)
    call_off(by=floor.maria, shift=floor.maria.shifts.standing().get(unit=floor.other_unit))

    think_again(floor)

    assert COMING in board(floor)
    assert f"texted since: {COMING} 4:31a" in board(floor, floor.outsider, floor.other_unit)


def test_ok_to_hearing_that_it_still_waits_gets_no_answer(floor, waiting):
    think_again(floor)

    floor.reply(floor.maria, "ok")

    assert floor.texts(floor.maria) == []


def test_a_nurse_who_is_off_is_still_heard_and_told_how_to_call_off_again(floor, waiting):
    floor.shift(floor.maria, WED), floor.shift(floor.maria, THU)
    accept(floor, waiting)
    floor.clear_texts()

    floor.reply(floor.maria, "still sick, can't come in Thursday either")

    answer = floor.text(floor.maria)
    assert answer.startswith("4 West: NO new call-off is recorded. You are off Tue Mar 2 7a-7p.")
    assert "reply SICK THU for Thu Mar 4 7a-7p" in answer
    assert "Thursday either" in board(floor)
