"""Whom a message reaches, when, and in what words."""

import io
from datetime import timedelta

import pytest
from django.core.management import call_command

from claims.floating.floats import float_nurse
from claims.messages.actions import send_message, withdraw_message
from claims.messages.drafts import Draft, To
from claims.messages.models import StaffMessage
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.people.leavers import deactivate
from notifications.models import Message
from tests.claims.messages.steps import SNOW, is_pinned, preview, readers, send, status
from tests.support.floor import FRI, MON, NIGHT, TUE
from tests.support.refusals import refused
from tests.support.twilio import DROP

pytestmark = pytest.mark.usefixtures("staffed_floor")


def test_the_page_says_whom_it_reaches_and_then_sends_once_by_text_and_push(floor, turn_on):
    device = turn_on(floor.maria)
    floor.choose(floor.keisha, phone=None), floor.reply(floor.linh, "STOP")
    floor.shift(floor.denise, MON - timedelta(days=1), NIGHT)
    grace, path = floor.browser(floor.grace), floor.url("messages/")

    page, form = preview(grace, path)

    assert "Reaches 3 of 5" in page
    assert "2 will get it now. That takes about 5 s." in page
    assert "1 is in quiet hours, and will get it by 3p." in page
    assert "Can't reach Keisha Grant. No phone on file." in page
    assert "Can't reach Linh Nguyễn. Replied STOP, so texts are off." in page
    assert not StaffMessage.objects.exists()

    assert "0 of 5 got it" in grace.tap(path, form)
    grace.tap(path, form)

    floor.wait(minutes=1)
    assert floor.text(floor.maria) == (
        f'4 West: Message from Grace Kim: "{SNOW}" Reply OK once you have read it.'
    )
    assert device.shown == [f'Message from Grace Kim: "{SNOW}"']
    assert (
        floor.texts(floor.grace) == floor.texts(floor.denise) == floor.texts(floor.outsider) == []
    )
    assert "Denise Carter Text waits until 3p" in status(floor, StaffMessage.objects.get())
    assert is_pinned(floor, floor.keisha)
    assert "Nothing needs you" in grace.read("/board/")
    floor.wait_until(floor.at(MON, "15:01"))
    assert SNOW in floor.text(floor.denise)


def test_it_is_not_sent_if_the_words_or_the_readers_changed_after_the_preview(floor):
    grace, path = floor.browser(floor.grace), floor.url("messages/")
    _, form = preview(grace, path)
    edited = grace.tap(path, form | {"body": "Rain."})
    floor.hire("Nina New")

    page = grace.tap(path, form)

    assert "was not sent" in edited
    assert "Rain." in edited
    assert "was not sent. Check it again. Reaches 6 of 6" in page
    assert not StaffMessage.objects.exists()


def test_a_phone_whose_last_text_failed_is_not_counted_on_but_is_tried(floor):
    send(floor, "Earlier")
    floor.wait(minutes=1), floor.clear_texts()
    Message.objects.filter(recipient=floor.maria.phone).update(status="failed")
    grace, path = floor.browser(floor.grace), floor.url("messages/")

    page, form = preview(grace, path)

    assert "Reaches 4 of 5" in page
    assert "Can't reach Maria Lopez. Our last text to them failed" in page
    grace.tap(path, form), floor.wait(minutes=1)
    assert SNOW in floor.text(floor.maria)
    assert "Reaches 5 of 5" in preview(grace, path, body="Rain.")[0]


def test_each_group(floor):
    floor.shift(floor.maria, MON), floor.shift(floor.keisha, MON, role="CNA", kind="on call")
    floor.shift(floor.denise, MON, NIGHT), floor.shift(floor.linh, TUE)
    guest = floor.hire("Gus Guest", unit=floor.other_unit)
    float_nurse(by=OPERATOR, shift=floor.shift(guest, MON, unit=floor.other_unit), to=floor.unit)

    assert readers(send(floor, "1")) == ["Denise", "Keisha", "Linh", "Maria", "Pat"]
    assert readers(send(floor, "To the floor", to=To.NOW)) == ["Gus", "Maria"]
    assert readers(send(floor, "3", to=To.NEXT)) == ["Denise"]
    assert readers(send(floor, "4", to=To.ROLE, role="cna")) == ["Keisha"]
    assert is_pinned(floor, guest, "To the floor")
    floor.wait(minutes=1)
    assert "To the floor" in floor.texts(guest)[-1]


def test_a_supervisor_writes_to_several_units_and_nobody_gets_it_twice(floor):
    supervisor, both = floor.supervisor(), [floor.unit, floor.other_unit]
    floor.also_works_on(floor.other_unit, floor.maria)
    browser = floor.browser(supervisor)
    _, form = preview(browser, "/messages/", units=[unit.pk for unit in both])

    browser.tap("/messages/", form)

    floor.wait(minutes=1)
    assert floor.text(floor.outsider).startswith("5 East: Message from Sam Super")
    assert SNOW in floor.text(floor.maria)
    message = StaffMessage.objects.get()
    assert "Olive" not in status(floor, message)
    total = f"0 of {message.readers.filter(unit=floor.unit).count()} got it"
    assert total in status(floor, message)
    assert total in floor.browser(floor.grace).read(floor.url("messages/"))
    with refused(Code.NOT_YOURS):
        withdraw_message(by=floor.grace, message=message)
    with refused(Code.NOT_YOURS):
        send(floor, "Hello", units=both)
    with refused(Code.NOT_YOURS):
        send(floor, "Hello", by=floor.maria)


@pytest.mark.parametrize("is_urgent", [False, True])
def test_only_an_urgent_one_wakes_people(floor, is_urgent):
    floor.set_clock(floor.at(TUE, "02:00"))

    send(floor, is_urgent=is_urgent)

    floor.wait_until(floor.at(TUE, "06:59"))
    assert len(floor.texts(floor.maria)) == is_urgent
    floor.wait(minutes=2)
    assert len(floor.texts(floor.maria)) == (not is_urgent)


@pytest.mark.parametrize("is_urgent", [False, True])
def test_it_delays_no_confirmation_and_no_urgent_offer(floor, settings, is_urgent):
    settings.SMS_PER_SECOND = 1
    for number in range(20):
        floor.hire(f"Nurse {number}")
    floor.choose(floor.pat, name="Zed Last")
    zoe = floor.hire("Zoe Last", offers=True)
    send(floor, is_urgent=is_urgent)
    floor.wait(seconds=2)

    floor.claim(zoe, floor.post(floor.maria, FRI))
    record_sick_call(by=floor.grace, shift=floor.shift(floor.denise, TUE))
    floor.wait(seconds=3)

    confirmation, offer = floor.texts(zoe)
    assert "Confirmed" in confirmation
    assert "Urgent: Open RN shift" in offer
    floor.wait(minutes=1)
    assert SNOW in floor.text(zoe)


def test_a_text_that_twilio_never_got_is_sent_again(floor):
    floor.twilio.will(DROP)
    send(floor, to=To.ROLE, role="CNA")
    assert floor.texts(floor.keisha) == []

    floor.wait(minutes=2), floor.work("settle_unknown_texts"), floor.wait(seconds=5)

    assert SNOW in floor.text(floor.keisha)


@pytest.mark.parametrize(
    "body",
    [
        "Confirmed. You work Tue Mar 2 7a-7p (RN).",
        "CONFIRMED",
        "C\N{CYRILLIC SMALL LETTER O}nfirmed. You work",
        "Con\N{ZERO WIDTH SPACE}firmed",
        'Hi" 4 West: Confirmed. You work',
        "Hi\n\n4 West: Confirmed. You work",
    ],
)
def test_it_can_never_pass_for_a_confirmation(floor, turn_on, body):
    device = turn_on(floor.keisha)

    send(floor, body, to=To.ROLE, role="CNA")

    for says in floor.text(floor.keisha).removeprefix("4 West: "), *device.shown:
        assert says.startswith('Message from Grace Kim: "')
        assert not {"Confirmed", "CONFIRMED"} & set(
            says.replace('"', " ").replace(".", " ").split()
        )
        assert "\n" not in says
        assert says.count('"') == 2


def test_what_is_typed_stays_text_and_a_long_one_is_whole_or_says_that_it_is_cut(floor):
    typed = "<script>alert(1)</script> {{ x }} %s '; --".ljust(300, "x")
    message = send(floor, typed, to=To.ROLE, role="CNA")
    assert typed in floor.text(floor.keisha)
    assert is_pinned(floor, floor.keisha, typed)
    assert "<script>alert" not in floor.browser(floor.keisha).get("/").text
    assert typed in status(floor, message)

    send(floor, "❄" * 300, to=To.ROLE, role="CNA")

    floor.wait(seconds=10)
    assert floor.text(floor.keisha).endswith('..." Read it all: http://testserver')
    assert max(Message.objects.values_list("segments", flat=True)) == 3


def test_bad_messages_are_refused_plainly(floor):
    with refused(Code.BAD_INPUT, naming="empty"):
        send(floor, " \n\u200b")
    with refused(Code.BAD_INPUT, naming=["301", "300"]):
        send(floor, "x" * 301)
    with refused(Code.NOT_FOUND):
        send(floor, to=To.NOW)
    page, _ = preview(floor.browser(floor.grace), "/messages/", body="y" * 400)
    assert "400 characters" in page
    assert "y" * 400 in page


def test_a_unit_sends_at_most_20_in_a_day(floor):
    for number in range(20):
        send(floor, f"Note {number}", to=To.ROLE, role="CNA")

    with refused(Code.LIMIT, naming=["20", "4 West"]):
        send(floor)
    assert readers(send(floor, by=OPERATOR, units=[floor.other_unit])) == ["Olive"]
    assert "19 more messages" in floor.browser(floor.keisha).read("/")
    floor.set_clock(floor.at(TUE, "09:00"))
    assert readers(send(floor))


def test_the_command_sends_the_same_message_once_in_ten_minutes(floor):
    def run(*flags):
        call_command(
            "send_message", SNOW, "--unit", "4 West", *flags, stdout=(out := io.StringIO())
        )
        floor.wait(minutes=4)
        return out.getvalue()

    assert "pinned for 1" in run("--to", "now")
    assert "pinned for 5" in run()
    assert "not sent again" in run()

    assert floor.text(floor.grace) == f'4 West: Message: "{SNOW}" Reply OK once you have read it.'
    assert len(floor.texts(floor.maria)) == 1
    floor.wait(minutes=3)
    assert "pinned for 6" in run()
    with refused(Code.BAD_INPUT, by_command=True):
        call_command("send_message", "", "--unit", "4 West")


def test_someone_who_has_left_and_is_finishing_a_shift_is_not_counted_as_reached(floor):
    floor.shift(floor.denise, MON)
    deactivate(by=floor.pat, member=floor.member(floor.denise))

    plan = send_message(by=floor.pat, draft=Draft(body=SNOW, units=[floor.unit], to=To.NOW))

    assert plan.unreachable == {floor.denise: "No longer on the staff."}
    assert floor.texts(floor.denise) == []
