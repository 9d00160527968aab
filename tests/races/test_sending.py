import threading

from django.db import connection, transaction

from notifications.delivery import send_text
from notifications.models import Hold, Message
from notifications.terms import SMS
from tests.support.installation import eventually
from tests.support.together import someone_waits_for_a_lock, together
from tests.support.twilio import refuse


def test_a_text_that_is_requeued_while_its_job_waits_for_the_row_goes_once(committed_floor):
    floor, locked = committed_floor, threading.Event()
    floor.claim(floor.denise, floor.post(floor.maria))
    text = Message.objects.filter(recipient=floor.denise.phone)
    text.update(status="unknown")

    @transaction.atomic
    def requeue():
        text.update(status="queued")
        locked.set()
        eventually(someone_waits_for_a_lock)

    def send():
        locked.wait(30)
        send_text.run(message_id=text.get().pk)

    together(requeue, send)

    assert text.get().attempts.count() == 1
    assert "Confirmed" in floor.text(floor.denise)


def test_a_refusal_is_recorded_while_other_workers_start_and_end_the_hold(committed_floor, twilio):
    floor = committed_floor
    floor.claim(floor.denise, floor.post(floor.maria))
    text = Message.objects.get(recipient=floor.denise.phone)
    twilio.will(refuse(20005, 401))

    def start_one():
        Hold.objects.create(
            channel=SMS, since=text.due_at, probe_at=text.due_at, refused_late=False
        )

    @transaction.atomic
    def end_it():
        for hold in Hold.objects.select_for_update(skip_locked=True):
            hold.delete()

    def at_the_worst_moments(execute, sql, *rest):
        if '"notifications_hold"' in sql:
            together(start_one if sql.startswith("INSERT") else end_it)
        return execute(sql, *rest)

    with connection.execute_wrapper(at_the_worst_moments):
        send_text.run(message_id=text.pk)

    assert "20005" in text.attempts.get().detail
    assert Hold.objects.get().in_force
