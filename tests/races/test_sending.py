import threading

from django.db import connection, transaction

from notifications.delivery import send_text
from notifications.models import Message
from tests.support.installation import eventually
from tests.support.together import together


def someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0]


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
