"""A floor that the first release left in mid-morning goes on under this one."""

import json
from operator import itemgetter
from typing import Any

import pytest
from django.contrib.sessions.models import Session
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.test import override_settings

from claims.records.history import search_history
from claims.records.view_only_history import sentence_without_reason
from claims.roster.models import Upload
from claims.staff.models import Event
from notifications.models import Message
from shiftswap.runtime.schema import bring_up_to_date
from tests.support import promises
from tests.support.floor import MON, SUN, Floor
from tests.support.hospital import who_is_in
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
    "escalate_request": "number claim_id",  # A migration removes "only".
    "lapse_request": "number claim_id",
    "tell_of_trade": "number trade_id",
    "summary_due": "unit_id day at",
    **dict.fromkeys(["arm_summaries", "sweep", "ping_heartbeat", "settle_unknown_texts"], ""),
    **dict.fromkeys(["poll_statuses", "poll_replies", "prune_queue", "prune_texts"], ""),
    **dict.fromkeys(["prune_sessions", "prune_uploads"], ""),
}
LAST_MIGRATIONS_OF_C0081A3 = [
    ("claims", "0005_filling"),
    ("hospital", "0002_change_feed"),
    ("notifications", "0008_message_overrules"),
    ("roster", "0006_wishes_and_days_off"),
    ("staff", "0010_audit_is_append_only"),
]
SICK_SHIFT = 10
ON_A_DAY_OFF = "Keisha agreed to work it."
SICK_PAGE = f"/shifts/{SICK_SHIFT}/"
OPENED_AGAIN = "The operator took Keisha Grant off Mon Mar 1 7p – Tue 7a."
ANSWERS_WITH_PARENTHESES = {
    "code:float (icu": "note",
    "code:float (er": "note",
    "code:float (er)": "leave",
}
THE_SICK_CALL = "SELECT * FROM staff_event WHERE kind = 'vacated' ORDER BY id LIMIT 1"


def run_sql(statement: str, *values: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)


def load() -> None:
    """Load the dump, and keep its sessions from expiring whatever today's date is."""
    RELEASE.load()
    run_sql("UPDATE django_session SET expire_date = greatest(expire_date, now() + '1 day')")


def upgrade() -> None:
    """Migrate under the installation's own secret key, as a real upgrade does."""
    with override_settings(SECRET_KEY=THEN["secret_key"]):
        bring_up_to_date()


def migrate_to_c0081a3():
    """Return that release's models."""
    return MigrationExecutor(connection).migrate(LAST_MIGRATIONS_OF_C0081A3).apps


def add_event(kind: str, summary: str, *, before_the_call: bool = False) -> None:
    """Add an event about Keisha and that shift, with only the columns that 9969eb2 wrote."""
    run_sql(
        "INSERT INTO staff_event "
        "(id, unit_id, at, kind, person_id, shift_id, summary, private, overtime, trace) "
        "SELECT CASE WHEN %s THEN (SELECT least(min(id), 0) - 1 FROM staff_event) "
        "ELSE nextval(pg_get_serial_sequence('staff_event', 'id')) END, "
        f"unit_id, at, %s, person_id, shift_id, %s, '', '0', '' FROM ({THE_SICK_CALL}) call",
        before_the_call,
        kind,
        summary,
    )


def reverse_the_sick_call(floor: Floor, reason: str = "") -> None:
    """Follow the board's link to the open shift, and give the shift back to Keisha."""
    grace, action = floor.browser(floor.grace), floor.undo_path(floor.last_change("vacated"))
    assert f'href="{SICK_PAGE}"' in grace.get("/board/", follow=True).text
    assert "Undo Keisha Grant's sick call" in grace.read(SICK_PAGE)
    grace.tap(action, grace.form(SICK_PAGE, action) | {"reason": reason})
    assert floor.unit.shifts.get(pk=SICK_SHIFT).holder == floor.keisha


def check_the_board_can_reverse_the_sick_call(floor: Floor) -> None:
    """Leave the floor as it was, so that one upgrade serves the other checks too."""
    with transaction.atomic():
        call = Event.objects.get(kind="vacated")
        assert call.sentence == call.summary in THEN["history"]
        assert [leave.day for leave in floor.keisha.leave.all()] == [MON]

        reverse_the_sick_call(floor)

        assert "Keisha Grant: Mon Mar 1 7p – Tue 7a" in floor.roster()
        assert not floor.keisha.leave.exists()
        assert floor.status(floor.unit.postings.get(pk=NUMBERS["sick"])) == "withdrawn"
        with pytest.raises(DatabaseError, match="append-only"):
            Event.objects.update(private="")
        transaction.set_rollback(True)


def test_every_released_job_keeps_its_name_and_its_arguments():
    check_job_signatures(RELEASED_JOBS)


NEWS_SINCE = (
    "We can't text anyone right now about Mon Mar 1 7p"  # from a timer that was not yet due
)


def test_after_migrating_everything_is_there_and_goes_on_working(blank_database, twilio):
    load()
    upgrade()

    with RELEASE.open_floor(twilio) as floor:
        it_shows_what_it_showed(floor, THEN["calendars"])
        check_the_board_can_reverse_the_sick_call(floor)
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
        check_the_board_can_reverse_the_sick_call(floor)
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


def test_a_session_and_the_sick_call_survive_an_upgrade_by_way_of_c0081a3(blank_database, twilio):
    load()
    migrate_to_c0081a3()
    expiries = set(Session.objects.values_list("pk", "expire_date"))

    upgrade()

    assert set(Session.objects.values_list("pk", "expire_date")) == expiries
    with RELEASE.open_floor(twilio) as floor:
        browser = floor.browser()
        browser.cookies["sessionid"] = THEN["session"]
        assert who_is_in(browser) == floor.denise
        check_the_board_can_reverse_the_sick_call(floor)


class TestSickCall:
    @pytest.mark.parametrize(
        ("history", "stays"), [("recorded", True), ("recorded, removed", False)]
    )
    def test_time_off_that_the_call_did_not_add_stays(self, blank_database, twilio, history, stays):
        load()
        for verb in reversed(history.split(", ")):
            summary = f"Grace Kim {verb} leave for Keisha Grant, 2027-02-28 to 2027-03-01."
            add_event("leave", summary, before_the_call=True)
        upgrade()

        with RELEASE.open_floor(twilio) as floor:
            reverse_the_sick_call(floor, ON_A_DAY_OFF if stays else "")

            assert floor.keisha.leave.exists() == stays

    def test_time_off_that_was_recorded_under_c0081a3_stays(self, blank_database, twilio):
        load()
        released_event = migrate_to_c0081a3().get_model("staff", "Event")
        call = released_event.objects.values("unit_id", "at", "person_id").get(kind="vacated")
        facts = {"by": "The operator", "first": str(MON), "last": str(MON)}
        released_event.objects.create(kind="leave", facts=facts, **call)
        upgrade()

        with RELEASE.open_floor(twilio) as floor:
            reverse_the_sick_call(floor, ON_A_DAY_OFF)

            assert floor.keisha.leave.exists()

    def test_only_the_hours_that_the_call_left_open_go_back_and_a_files_time_off_stays(
        self, blank_database, twilio
    ):
        load()
        run_sql("UPDATE roster_leave SET from_file = true")
        run_sql(
            "UPDATE roster_shift SET starts_at = starts_at - interval '4 hours' WHERE id = %s",
            SICK_SHIFT,
        )
        upgrade()

        with RELEASE.open_floor(twilio) as floor:
            reverse_the_sick_call(floor, ON_A_DAY_OFF)

            assert {"Vacant: Mon Mar 1 3p – 7p", "Keisha Grant: Mon Mar 1 7p – Tue 7a"} <= set(
                floor.roster()
            )
            assert floor.keisha.leave.exists()


def test_odd_sessions_answers_and_events_come_through(blank_database, twilio, caplog):
    """These rows have nothing to do with each other, so they share one slow upgrade."""
    load()
    run_sql("INSERT INTO django_session VALUES ('damaged', '.é:b:c', now() + '1 day')")
    sessions = set(Session.objects.values_list())
    add_answers(ANSWERS_WITH_PARENTHESES)
    add_event("vacated", OPENED_AGAIN)

    bring_up_to_date()  # under another secret key

    assert set(Session.objects.values_list()) == sessions
    assert "signed with a different secret key were not upgraded (2)" in caplog.text
    with RELEASE.open_floor(twilio) as floor:
        a_call_cannot_be_reversed_if_the_shift_was_opened_again_since(floor)
        an_answer_about_a_code_with_parentheses_is_remembered(floor)


def add_answers(answers: dict[str, str]) -> None:
    for question, text in answers.items():
        run_sql(
            "INSERT INTO roster_answer (unit_id, question, text) VALUES (1, %s, %s)", question, text
        )
    run_sql(
        "INSERT INTO roster_upload (unit_id, name, sheets, answers, at) "
        "VALUES (1, 'march.csv', '[]', %s, now())",
        json.dumps(answers),
    )


def a_call_cannot_be_reversed_if_the_shift_was_opened_again_since(floor):
    page = floor.browser(floor.grace).read(SICK_PAGE)
    assert OPENED_AGAIN in page
    assert "Undo Keisha Grant's sick call" not in page


def an_answer_about_a_code_with_parentheses_is_remembered(floor):
    converted = ANSWERS_WITH_PARENTHESES | {"code:float (icu)": "note"}
    remembered = floor.unit.answers.filter(question__contains="float")
    assert dict(remembered.values_list("question", "text")) == converted
    assert Upload.objects.get().answers == converted
    floor.publish('Name,3/20/2027,3/21/2027\nMaria Lopez,"7a-7p\nFloat (ICU)",')
    assert "Maria Lopez: Sat Mar 20 7a – 7p" in floor.roster()


def its_change_feed_begins_with_the_whole_schedule(floor):
    program, api = floor.program(), f"/api/v1/units/{floor.unit.pk}"
    latest = {item["shift_id"]: item["now"] for item in program.read(f"{api}/changes")["items"]}
    fed = [shift for pieces in latest.values() for shift in pieces]
    assert sorted(fed, key=itemgetter("id")) == program.read(f"{api}/shifts")["items"] != []


def it_shows_what_it_showed(floor, calendar_addresses):
    charge = floor.browser(floor.grace)
    assert set(floor.roster()) ^ set(THEN["roster"]) == {*CUT, WHOLE}
    for path, then in [("roster.csv", THEN["export"]), ("to-enter.csv", THEN["to_enter"])]:
        now = charge.get(floor.url(path)).content.decode("utf-8-sig")
        rows = [row.removesuffix(",kind").removesuffix(",floor") for row in now.splitlines()]
        assert but_saturday(rows) == but_saturday(then.splitlines())
    assert SATURDAY not in now  # given away and back, so there is nothing to enter
    history = charge.read(floor.url("history/"))
    assert [sentence for sentence in THEN["history"] if sentence not in history] == []
    assert "Sick call. Fever." in history
    [call] = search_history(floor.unit, "took Keisha off", view_only=True)
    assert sentence_without_reason(call) == call.summary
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
    assert [piece.cancelled_at is None for piece in pieces] == [True, False]
    assert [posting.status for posting in postings] == ["open", "joined", "joined"]
    for path in [*(f"/shifts/{row.pk}/" for row in pieces), *(f"/p/{row.pk}/" for row in postings)]:
        assert "7a – 7p · 12 h · RN Maria Lopez Posted." in linh.read(path)


def its_session_and_its_link_sign_people_in(floor):
    denise = floor.browser()
    denise.cookies["sessionid"] = THEN["session"]
    assert "Denise Carter" in denise.read("/me/")

    maria = floor.browser()
    maria.post(THEN["link"])
    assert "Maria Lopez" in maria.read("/me/")
    assert floor.browser().post(THEN["link"]).status_code == 410


def its_queued_texts_go_once(floor):
    # A text that was only "sent" can still fail, and is then checked like any other.
    undecided = Message.objects.exclude(status__in=["delivered", "dropped"])
    assert undecided.filter(status="sent").exists()
    assert not undecided.filter(topic__startswith="shift:").exists()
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

    assert "4 West: Reminder: you picked up Wed Mar 3 3p-7p (RN)." in floor.texts(floor.denise)
    maria = " ".join(floor.texts(floor.maria))
    assert "Nobody has taken your Sat Mar 6 7a" in maria
    assert "Nobody took Sat Mar 6 7a" in maria
