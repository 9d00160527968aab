import io
from datetime import timedelta

import pytest
from django.core.management import call_command

from claims.floating.floats import float_nurse
from claims.messages.actions import remind, send_message, withdraw_message
from claims.messages.drafts import Draft, To
from claims.messages.models import StaffMessage
from claims.staff.access.lockouts import lock_out_for_now
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.people.leavers import deactivate
from claims.swaps.people.merging import merge_people
from notifications.models import Message
from tests.support.floor import FRI, MON, NIGHT, TUE, forms_on, words
from tests.support.refusals import refused
from tests.support.twilio import DROP

pytestmark = pytest.mark.usefixtures("staffed_floor")

SNOW = "Snow tomorrow. Park in lot B."


def send(floor, body=SNOW, by=None, **options):
    draft = Draft(body=body, **{"units": [floor.unit]} | options)
    return send_message(by=by or floor.grace, draft=draft).message


def readers(message):
    return sorted(reader.person.name.split()[0] for reader in message.readers.all())


def is_pinned(floor, person, body=SNOW):
    return body in floor.browser(person).read("/")


def status(floor, message, person=None):
    return floor.browser(person or floor.grace).read(floor.url(f"messages/{message.pk}/"))


def preview(browser, path, **fields):
    response = browser.post(path, {"body": SNOW, "to": "everyone", "days": 1} | fields)
    seen = response.text.partition('name="send" value="')[2].partition('"')[0]
    form = forms_on(response.text)[""] | {"body": SNOW, "to": "everyone", "days": 1} | fields
    return words(response), form | {"send": seen}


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


@pytest.mark.parametrize("how", ["tap", "OK", "ok thanks!", "Got it", "👍", "tapback"])
def test_it_stays_pinned_until_its_reader_acknowledges_it(floor, how):
    message = send(floor)
    floor.wait(minutes=1)
    text = floor.text(floor.maria)
    assert is_pinned(floor, floor.maria)

    for _ in range(2):
        if how == "tap":
            floor.browser(floor.maria).tap(f"/messages/{message.pk}/got-it/")
        else:
            floor.reply(floor.maria, f"Liked “{text}”" if how == "tapback" else how)

    assert not is_pinned(floor, floor.maria)
    assert is_pinned(floor, floor.denise)
    assert floor.texts(floor.maria) == []
    waiting, _, acknowledged = status(floor, message).partition("Who got it")
    assert "1 of 5 got it" in waiting
    assert "Maria" not in waiting
    assert "Maria" in acknowledged


def test_ok_acknowledges_only_what_has_been_texted_and_never_passes_for_a_claim(floor):
    send(floor)
    floor.wait(minutes=1)
    floor.choose(floor.maria, wants_offers=True)
    floor.vacancy(FRI)
    floor.wait_until(floor.at(MON, "23:00"))
    send(floor, "Sent overnight")
    floor.clear_texts()

    floor.reply(floor.maria, "OK")

    assert "To claim a shift" in floor.text(floor.maria)
    assert not is_pinned(floor, floor.maria)
    assert is_pinned(floor, floor.maria, "Sent overnight")


@pytest.mark.parametrize("body", ["Yes", "Sorry, can't make it tomorrow"])
def test_an_answer_to_a_message_goes_to_the_board_and_is_no_call_off(floor, body):
    shift = floor.shift(floor.maria, MON, NIGHT)
    send(floor, "Can anyone come to tomorrow's meeting?")
    floor.wait(minutes=1), floor.clear_texts()

    floor.reply(floor.maria, body)

    assert "We passed your text" in floor.text(floor.maria)
    assert f"Mon Mar 1 7p – Tue 7a {body}" in floor.browser(floor.grace).read("/board/")
    assert not shift.holder.call_offs.exists()


def test_one_reminder_goes_to_those_who_have_not_acknowledged(floor):
    message = send(floor)
    floor.wait(minutes=1), floor.clear_texts()
    floor.reply(floor.maria, "OK")

    assert remind(by=floor.grace, message=message) == 4

    with refused(Code.ALREADY_DONE):
        remind(by=floor.pat, message=message)
    floor.wait(minutes=1)
    assert floor.text(floor.denise).startswith("4 West: Reminder from Grace Kim")
    assert floor.texts(floor.maria) == []


def test_the_sender_sees_who_has_left_and_who_is_locked_out_since_it_was_sent(floor):
    floor.also_works_on(floor.other_unit, floor.linh)
    message = send(floor)

    for leaver in (floor.maria, floor.linh):
        deactivate(by=floor.pat, member=floor.member(leaver))
    lock_out_for_now(by=OPERATOR, person=floor.denise)

    page = status(floor, message)
    assert "Maria Lopez No longer on the unit" in page
    assert "Linh Nguyễn No longer on the unit" in page
    assert "Denise Carter Locked out" in page


@pytest.mark.parametrize("ending", ["withdrawn", "acknowledged", "left"])
def test_a_text_that_waits_overnight_is_dropped_once_it_is_no_longer_pinned(floor, ending):
    floor.also_works_on(floor.other_unit, floor.maria)
    floor.set_clock(floor.at(TUE, "02:00"))
    message = send(floor)
    floor.wait(minutes=1)

    if ending == "withdrawn":
        floor.browser(floor.grace).tap(floor.url(f"messages/{message.pk}/withdraw/"))
    elif ending == "left":
        deactivate(by=floor.pat, member=floor.member(floor.maria))
    else:
        floor.browser(floor.maria).tap(f"/messages/{message.pk}/got-it/")

    floor.wait(hours=6)
    assert floor.texts(floor.maria) == []
    assert not is_pinned(floor, floor.maria)
    assert len(floor.texts(floor.denise)) == (ending != "withdrawn")


def test_it_expires_and_is_later_deleted(floor):
    message = send(floor, days=3)
    floor.wait(days=2, hours=23)
    assert is_pinned(floor, floor.maria)

    floor.wait(hours=1)

    assert not is_pinned(floor, floor.maria)
    with refused(Code.TOO_LATE):
        remind(by=floor.grace, message=message)
    floor.wait(days=91), floor.work("prune_messages")
    assert not StaffMessage.objects.exists()


def test_a_text_that_twilio_never_got_is_sent_again(floor):
    floor.twilio.will(DROP)
    send(floor, to=To.ROLE, role="CNA")
    assert floor.texts(floor.keisha) == []

    floor.wait(minutes=2), floor.work("settle_unknown_texts"), floor.wait(seconds=5)

    assert SNOW in floor.text(floor.keisha)


def test_a_merged_person_acknowledges_once(floor):
    second = floor.hire("Maria L")
    message = send(floor)
    merge_people(by=floor.pat, kept=floor.maria, absorbed=second)
    assert floor.browser(floor.maria).read("/").count(SNOW) == 1

    floor.browser(floor.maria).tap(f"/messages/{message.pk}/got-it/")

    assert "1 of 5 got it" in status(floor, message)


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
