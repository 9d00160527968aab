"""`record_answer` is a short cut, so it must leave the same rows as the long way round."""

import random

import pytest
from django.db import connection, transaction

from notifications import holds
from notifications.channels.sms.twilio_codes import read_refusal, read_status
from notifications.delivery import _start
from notifications.models import Attempt, Hold, Message
from notifications.outcomes import record_answer, record_report
from tests.support.floor import MON

ANSWERS = {
    "accepted": read_status(sid="SM1", status="queued", code=None),
    "sent": read_status(sid="SM1", status="sent", code=None),
    "refused": read_refusal(http_status=429, code=20429),
}


def rows_left_by(record, attempt_id, answer):
    random.seed(1)  # a retry's wait has jitter
    with transaction.atomic():
        record(attempt_id, answer)
        rows = [list(model.objects.order_by("pk").values()) for model in (Message, Attempt, Hold)]
        transaction.set_rollback(True)
    return rows


@pytest.mark.parametrize("answer", ANSWERS)
def test_both_ways_of_recording_an_answer_agree(floor, confirmation, answer):
    def agree():
        short, long = (
            rows_left_by(record, start.attempt_id, ANSWERS[answer])
            for record in (record_answer, record_report)
        )
        return short == long

    floor.set_clock(floor.at(MON, "09:01"))
    start = _start(confirmation.pk)
    floor.set_clock(floor.at(MON, "09:02"))
    assert agree()

    Message.objects.update(secret=True, reason="Behind an earlier text to this phone")
    assert agree()

    holds.begin(reason="Out of money", refused_late=False, now=floor.at(MON, "09:00"))
    assert agree()

    Hold.objects.all().delete()
    record_report(start.attempt_id, ANSWERS["refused"])
    assert agree()

    floor.set_clock(floor.at(MON, "09:10"))
    start = _start(confirmation.pk)
    assert start.number == 2
    assert agree()


def test_an_accepted_text_takes_two_statements_and_both_are_prepared(floor, confirmation):
    statements = []

    def note(execute, statement, *rest):
        statements.append(statement)
        return execute(statement, *rest)

    with connection.execute_wrapper(note):
        record_answer(_start(confirmation.pk).attempt_id, ANSWERS["accepted"])

    with connection.cursor() as cursor:
        cursor.execute("SELECT DISTINCT left(statement, 10) FROM pg_prepared_statements")
        prepared = sorted(opening for (opening,) in cursor.fetchall())
    assert len(statements) == 2
    assert prepared == sorted(statement[:10] for statement in statements)
