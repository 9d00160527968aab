import threading

from django.db import connection, transaction

from claims.swaps.assignments import cancel_shift
from notifications.carrier.pacing import release_texts
from notifications.delivery import send_text, start_attempt
from notifications.models import Hold, Message, QueuedJob
from notifications.queue.registry import run_job
from notifications.terms import SMS
from tests.support.floor import TUE
from tests.support.installation import eventually
from tests.support.together import interleaved, someone_waits_for_a_lock, together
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


def test_news_cannot_pass_a_routine_text_between_its_check_and_its_attempt(committed_floor):
    floor = committed_floor
    floor.claim(floor.denise, floor.post(floor.maria))
    floor.wait_until(floor.at(TUE, "18:59"))
    floor.set_clock(floor.at(TUE, "19:00"))
    run_job(QueuedJob.objects.get(headers__job="remind_taker").headers)
    release_texts.run(channel=SMS)

    def start(kind):
        return start_attempt(Message.objects.get(kind=kind).pk)

    def cancel_and_tell():
        cancel_shift(by=floor.grace, shift=floor.denise.shifts.get())
        return start("cancelled")

    # The check's last query reads the nurse's shifts, to tell whether they are asleep.
    reminder, news = interleaved(
        lambda: start("reminder"), cancel_and_tell, after="holder_id = ANY"
    )

    assert (reminder.number, news) == (1, None)
