import os
import signal
import socket
import threading
from dataclasses import replace

import requests

from notifications.queue.timers import Lane
from notifications.queue.worker import CAPACITY
from tests.support.installation import eventually, phone_number
from tests.support.twilio import ACCEPT


def port_is_free(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def worker_pids(installation):
    names = installation.query("SELECT name FROM notifications_worker")
    return {int(name.rpartition(":")[2]) for (name,) in names}


def test_sigterm_lets_a_text_in_flight_finish_then_stops_everything(installation, twilio):
    server = installation.serve("--processes", 1)
    installation.open_floor(nurses=1, shifts=1)
    may_answer = threading.Event()
    twilio.will(replace(ACCEPT, meanwhile=lambda _: may_answer.wait(60)))
    twilio.forward(twilio.receive(phone_number(0), "SHIFTS"), installation.url)
    eventually(lambda: twilio.sent and worker_pids(installation))

    with requests.Session() as open_page:
        open_page.get(f"{installation.url}/healthz")
        server.terminate()
        eventually(lambda: not worker_pids(installation))  # it has heard, and signed off
        may_answer.set()
        assert server.wait(timeout=90) == 0

    assert port_is_free(installation.port)
    assert not installation.database_is_up
    with installation.database.in_use():
        assert installation.query("SELECT status FROM notifications_message") == [("sent",)]


def test_sigterm_hands_back_the_texts_that_were_waiting_their_turn(installation, twilio):
    threads, may_answer = CAPACITY[Lane.BULK].threads, threading.Event()
    twilio.otherwise = lambda: replace(ACCEPT, meanwhile=lambda _: may_answer.wait(60))
    installation.queue_offers(threads + 5)
    worker = installation.start("worker")
    eventually(lambda: len(twilio.sent) == threads and worker_pids(installation))

    with installation.database.in_use():
        worker.terminate()
        eventually(lambda: not worker_pids(installation))
        may_answer.set()
        assert worker.wait(timeout=90) == 0

        texts = installation.query("SELECT status, count(*) FROM notifications_message GROUP BY 1")
        jobs = installation.query("SELECT status FROM pgqueuer WHERE dedupe_key LIKE 'text:%'")
    assert dict(texts) == {"sent": threads, "queued": 5}
    assert jobs == [("queued",)] * 5


def test_serve_replaces_a_dead_worker_and_leaves_no_orphans_when_killed_itself(installation):
    server = installation.serve("--processes", 1)
    [first] = eventually(lambda: worker_pids(installation))

    os.kill(first, signal.SIGKILL)
    eventually(lambda: worker_pids(installation) - {first})
    server.kill()

    eventually(lambda: port_is_free(installation.port))
    eventually(lambda: worker_pids(installation) == {first})  # the second one signed off
