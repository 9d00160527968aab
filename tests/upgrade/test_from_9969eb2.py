"""A floor that the first release left in mid-morning goes on under this one."""

from operator import itemgetter

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from shiftswap.runtime.schema import bring_up_to_date
from tests.support import promises
from tests.support.floor import SUN
from tests.support.sitemap import everything_stored
from tests.upgrade.conftest import Release, calendar_entries, check_job_signatures

RELEASE = Release("9969eb2")
THEN = RELEASE.facts
SATURDAY, WHOLE = "2027-03-06", "Maria Lopez: Sat Mar 6 7a – 7p"
CUT = ["Maria Lopez: Sat Mar 6 7a – 11a", "Maria Lopez: Sat Mar 6 11a – 7p"]
NUMBERS = THEN["numbers"]
RELEASED_JOBS = {
    "send_text": "message_id",
    "expire_posting": "number opening",
    "expire_trade": "number trade_id",
    "send_offers": "number wave",
    "warn_untaken": "number opening hours only",
    "sound_all_clear": "number",
    "remind_taker": "shift_id person_id starts_at",
    "escalate_request": "number claim_id only",
    "lapse_request": "number claim_id",
    "tell_of_trade": "number trade_id",
    "summary_due": "unit_id day at",
    **dict.fromkeys(["arm_summaries", "sweep", "ping_heartbeat", "settle_unknown_texts"], ""),
    **dict.fromkeys(["poll_statuses", "poll_replies", "prune_queue", "prune_texts"], ""),
    **dict.fromkeys(["prune_sessions", "prune_uploads"], ""),
}


def test_every_released_job_keeps_its_name_and_its_arguments():
    check_job_signatures(RELEASED_JOBS)


NEWS_SINCE = "nobody can be texted about Mon Mar 1 7p"  # from a timer that was not yet due


def test_after_migrating_everything_is_there_and_goes_on_working(blank_database, twilio):
    RELEASE.load()
    bring_up_to_date()

    with RELEASE.open_floor(twilio) as floor:
        it_shows_what_it_showed(floor, THEN["calendars"])
        its_change_feed_begins_with_the_whole_schedule(floor)
        its_session_and_its_link_sign_people_in(floor)
        its_queued_texts_go_once(floor)
        what_it_left_cut_is_whole_and_its_old_links_and_numbers_lead_there(floor)
        its_answers_are_remembered(floor)
        its_numbers_and_its_trade_can_be_acted_on(floor)
        its_timers_fire(floor)


def test_a_restore_has_it_all_and_holds_back_its_texts(blank_database, twilio, capsys):
    RELEASE.restore()

    assert "Restored 9 people and 13 shifts" in capsys.readouterr().out
    with RELEASE.open_floor(twilio) as floor:
        assert {floor.browser().get(address).status_code for address in THEN["calendars"]} == {404}
        people = [
            floor.maria,
            floor.denise,
            floor.linh,
            floor.keisha,
            floor.grace,
            floor.nora,
            floor.omar,
        ]
        new_addresses = [f"/feed/{person.feed_token}/shifts.ics" for person in people]
        it_shows_what_it_showed(floor, new_addresses)
        floor.work("sweep")
        assert [sms.to for sms in twilio.sent] == [floor.grace.phone]
        assert NEWS_SINCE in floor.text(floor.grace)
        board = floor.browser(floor.grace).read("/board/")
        assert board.count("From before a restore") == 3
        assert "Confirmed. You work Tue Mar 9 7a-7p" in board
        what_it_left_cut_is_whole_and_its_old_links_and_numbers_lead_there(floor)
        its_answers_are_remembered(floor)
        its_numbers_and_its_trade_can_be_acted_on(floor)
        assert floor.vacancy(SUN).number > NUMBERS["fresh"] + 100_000


def test_rows_that_cannot_be_converted_are_named_and_nothing_changes(blank_database):
    RELEASE.load()
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO staff_event (id, unit_id, at, kind, summary, private, overtime, trace) "
            "SELECT id, 1, now(), 'by hand', '', '', '0', '' FROM unnest(ARRAY[901, 905]) id"
        )
    before = everything_stored()

    with pytest.raises(ImproperlyConfigured, match=r"changed nothing. In staff_event.*901, 905\."):
        bring_up_to_date()

    assert everything_stored() == before


def its_change_feed_begins_with_the_whole_schedule(floor):
    program, api = floor.program(), f"/api/v1/units/{floor.unit.pk}"
    latest = {one["shift_id"]: one["now"] for one in program.read(f"{api}/changes")["items"]}
    fed = [shift for pieces in latest.values() for shift in pieces]
    assert sorted(fed, key=itemgetter("id")) == program.read(f"{api}/shifts")["items"] != []


def it_shows_what_it_showed(floor, calendar_addresses):
    charge = floor.browser(floor.grace)
    assert set(floor.roster()) ^ set(THEN["roster"]) == {*CUT, WHOLE}
    for path, then in [("roster.csv", THEN["export"]), ("to-enter.csv", THEN["to_enter"])]:
        now = charge.get(floor.url(path)).content.decode("utf-8-sig")
        assert but_saturday(now.splitlines()) == but_saturday(then.splitlines())
    assert SATURDAY not in now  # given away and back, so there is nothing to enter
    history = charge.read(floor.url("history/"))
    assert [sentence for sentence in THEN["history"] if sentence not in history] == []
    assert "Sick call. Fever." in history
    for address, entries in zip(calendar_addresses, THEN["calendars"].values(), strict=True):
        now = calendar_entries(floor, address)
        assert but_saturday(now) == but_saturday(entries)
        assert {uid for uid, *_ in now} <= {uid for uid, *_ in entries}


def but_saturday(rows):
    return [row for row in rows if SATURDAY not in str(row)]


def what_it_left_cut_is_whole_and_its_old_links_and_numbers_lead_there(floor):
    linh = floor.browser(floor.linh)
    pieces = floor.unit.shifts.filter(starts_at__date=SATURDAY).order_by("pk")
    postings = floor.unit.postings.filter(shift__in=pieces).order_by("pk")
    assert [one.cancelled_at is None for one in pieces] == [True, False]
    assert [one.status for one in postings] == ["open", "joined", "joined"]
    for path in [*(f"/shifts/{one.pk}/" for one in pieces), *(f"/p/{one.pk}/" for one in postings)]:
        assert "7a – 7p · 12 h · RN It is Maria Lopez's Posted." in linh.read(path)


def its_session_and_its_link_sign_people_in(floor):
    denise = floor.browser()
    denise.cookies["sessionid"] = THEN["session"]
    assert "Denise Carter" in denise.read("/me/")

    maria = floor.browser()
    maria.post(THEN["link"])
    assert "Maria Lopez" in maria.read("/me/")
    assert floor.browser().post(THEN["link"]).status_code == 410


def its_queued_texts_go_once(floor):
    floor.work("sweep", "sweep")

    assert "Confirmed. You work Tue Mar 9" in floor.text(floor.nora)
    assert "Nora New took your Tue Mar 9" in floor.text(floor.maria)
    assert "took you off Mon Mar 1 7p" in floor.text(floor.keisha)
    assert NEWS_SINCE in floor.text(floor.grace)
    assert len(floor.twilio.sent) == 4


def its_answers_are_remembered(floor):
    assert floor.publish(THEN["roster_file"]).changes_nothing


def its_numbers_and_its_trade_can_be_acted_on(floor):
    assert "Wed 3p – 7p" in floor.browser(floor.linh).read(f"/p/{NUMBERS['split']}/")
    floor.reply(floor.nora, f"UNDO {NUMBERS['fresh']}")
    floor.reply(floor.nora, f"TAKE {NUMBERS['rest']}")
    floor.reply(floor.grace, f"APPROVE {NUMBERS['request']}")
    floor.browser(floor.denise).post(f"/trades/{NUMBERS['trade']}/accept/")

    assert set(floor.roster()) - {*THEN["roster"], WHOLE} == {
        "Maria Lopez: Tue Mar 9 7a – 7p",
        "Nora New: Wed Mar 3 7a – 3p",
        "Omar Farouk: Tue Mar 2 7a – 7p",
        "Denise Carter: Sun Mar 7 7a – 7p",
        "Linh Nguyễn: Mon Mar 8 7a – 7p",
    }
    promises.check_promises()


def its_timers_fire(floor):
    floor.wait_until(floor.at(SUN, "09:00"))

    assert "4 West: reminder, you picked up Wed Mar 3 3p-7p (RN)." in floor.texts(floor.denise)
    maria = " ".join(floor.texts(floor.maria))
    assert "nobody has taken your Sat Mar 6 7a" in maria
    assert "nobody took Sat Mar 6 7a" in maria
