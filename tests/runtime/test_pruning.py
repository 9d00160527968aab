from datetime import timedelta

from django.contrib.sessions.models import Session

from claims.staff.models import Submission
from claims.staff.units import change_unit
from claims.swaps.timers.summary import send_summary
from notifications.database import database_now
from notifications.models import Duplicate, Message
from tests.support.floor import MON

CHORES = ["prune_queue", "prune_texts", "prune_sessions", "prune_uploads"]


def prune_after(floor, *, days):
    floor.set_clock(floor.at(MON + timedelta(days=days), "09:01"))
    floor.work(*CHORES)


def test_an_old_text_loses_its_words_and_keeps_its_story(floor):
    floor.claim(floor.denise, floor.post(floor.maria))
    floor.work()
    text = Message.objects.get(kind="confirmation")

    prune_after(floor, days=90)  # they count from its shift's end, two days on
    assert "Confirmed" in floor.browser(floor.grace).read(floor.url(f"texts/{text.pk}/"))
    prune_after(floor, days=93)

    story = floor.browser(floor.grace).read(floor.url(f"texts/{text.pk}/"))
    assert "has been erased" in story
    assert "Attempt 1" in story
    assert set(Message.objects.values_list("body", flat=True)) == {""}


def test_pruning_opens_no_door_to_duplicates(floor):
    change_unit(by=floor.pat, unit=floor.unit, settings={"desk_phone": "+12025550198"})
    that_day, browser = database_now(), floor.browser(floor.grace)
    send_summary(by=floor.pat, unit=floor.unit)
    reply = floor.reply(floor.denise, "SHIFTS")
    path = floor.url("vacancies/new/")
    form = browser.form(path) | {"role": floor.member(floor.maria).role_id}
    form |= {"day": "2027-12-24", "start": "07:00", "end": "19:00"}
    browser.tap(path, form)
    floor.work()
    sent = len(floor.twilio.sent)

    prune_after(floor, days=200)

    assert "already sent" in browser.tap(path, form)
    floor.twilio.forward(reply, "http://testserver")
    floor.set_clock(that_day)
    assert not send_summary(by=floor.pat, unit=floor.unit)
    floor.work()
    assert (len(floor.twilio.sent), floor.unit.shifts.count()) == (sent, 1)


def test_uploads_go_after_a_week_and_sessions_with_their_forms_after_a_year(floor):
    floor.unit.uploads.create(name="March.csv", sheets=[])
    browser = floor.browser(floor.maria)
    for _ in range(2):
        browser.tap("/me/calendar/reset/", {"form_key": "one"})
    kept = [floor.unit.uploads, Duplicate.objects, Session.objects, Submission.objects]

    for days, left in [(6, [1, 1, 1, 1]), (7, [0, 1, 1, 1]), (91, [0, 0, 1, 1]), (366, [0] * 4)]:
        prune_after(floor, days=days)
        assert [rows.count() for rows in kept] == left
