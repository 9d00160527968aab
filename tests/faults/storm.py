"""A floor keeps swapping while its processes, its database and Twilio fail around it."""

import os
import queue
import random
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import requests

from shiftswap.runtime.data_folder import locked
from tests.faults.fickle_twilio import FickleTwilio
from tests.support.installation import eventually, phone_number
from tests.support.twilio import ACCEPT, DROP, refuse

NURSES = 12
NO_SUCH_POSTING = 9000

# A lost text is owed a second try until a later one has been tried. Once a later one has arrived,
# a lost essential text is owed a restatement.
UNSETTLED = """
SELECT id FROM notifications_message text, LATERAL (
  SELECT count(*) > 0 AS is_overtaken, bool_or(status IN ('sent', 'delivered')) AS is_left_behind
  FROM notifications_message
  WHERE recipient = text.recipient AND id > text.id AND importance <> 'routine' AND tries > 0
) later
WHERE status IN ('queued', 'sending') OR NOT superseded AND (
  status = 'unknown' AND (importance = 'essential' OR in_outage) AND NOT is_overtaken
    AND (SELECT count(*) FROM notifications_attempt WHERE message_id = text.id AND status = 1) < 2
  OR status IN ('unknown', 'failed') AND importance = 'essential' AND is_left_behind
)
"""
# Brings forward what would otherwise take minutes. An attempt is left while its job still runs.
SKIP_THE_WAITS = """
UPDATE notifications_attempt SET check_at = now(), updated_at = now() - interval '5 minutes'
WHERE status < 3 AND NOT EXISTS (
  SELECT FROM pgqueuer
  WHERE status = 'picked' AND headers #>> '{arguments,message_id}' = message_id::text
) AND id IN (SELECT id FROM notifications_attempt FOR NO KEY UPDATE SKIP LOCKED);
UPDATE pgqueuer SET execute_after = now() WHERE id IN (
  SELECT id FROM pgqueuer WHERE status = 'queued' AND dedupe_key LIKE 'chore/%'
  FOR UPDATE SKIP LOCKED
)
"""
SKIP_TO_THE_PROBE = """
UPDATE notifications_hold SET probe_at = now()
WHERE channel IN (SELECT channel FROM notifications_hold FOR UPDATE SKIP LOCKED);
UPDATE pgqueuer SET execute_after = now() WHERE id IN (
  SELECT id FROM pgqueuer WHERE status = 'queued' AND dedupe_key LIKE 'chore/sweep/%'
  FOR UPDATE SKIP LOCKED
)
"""


@dataclass(frozen=True)
class Length:
    swaps: int
    swaps_per_disruption: int
    pause_seconds: float
    hang_seconds: float
    real_waits: bool


LENGTHS = {
    "short": Length(16, 2, pause_seconds=0.1, hang_seconds=2, real_waits=False),
    # These hangs outlast the worker's timeout.
    "long": Length(96, 3, pause_seconds=1, hang_seconds=35, real_waits=True),
}


class Storm:
    def __init__(self, installation, twilio, *, length, seed):
        self.installation, self.twilio, self.length = installation, twilio, length
        self.dice = random.Random(seed)
        self.fickle = FickleTwilio(twilio, random.Random(seed), hang_seconds=length.hang_seconds)
        self.replies, self.undone = [], 0
        self.start_site()
        installation.open_floor(nurses=NURSES, shifts=length.swaps)
        self.phones = installation.everyone_signed_in()
        self.workers = [installation.start("worker") for _ in range(2)]

    def blow(self):
        disruptions = []
        for count, shift_id in enumerate(self.installation.shift_ids(), start=1):
            self.swap(shift_id)
            self.reply(webhook_is_lost=self.dice.random() < 0.2)
            time.sleep(self.length.pause_seconds)
            if count % self.length.swaps_per_disruption == 0:
                disruptions = disruptions or self.shuffled_disruptions()
                disruptions.pop()()
        # Whatever backlog there is meets every fate too.
        self.until(lambda: self.fickle.dealt.keys() == self.fickle.fates.keys(), within=180)

    def die_down(self):
        self.fickle.calm_down()

        def settled():
            if not self.length.real_waits:
                self.installation.query(SKIP_THE_WAITS)
            time.sleep(1)
            return self.all_replies_found() and self.all_failures_found() and not self.unsettled()

        self.until(settled, within=900 if self.length.real_waits else 240)

    def until(self, check, *, within):
        def probe_and_check():
            if not self.length.real_waits:
                self.installation.query(SKIP_TO_THE_PROBE)
            return check()

        return eventually(probe_and_check, within=within)

    # The floor

    def swap(self, shift_id):
        """Each nurse taps again until the site answers, as its error page says to."""
        giver, taker = self.phones["Nurse 0"], self.phones[f"Nurse {self.any_taker()}"]
        eventually(lambda: giver.post(f"/shifts/{shift_id}/post/").status_code == 302)
        posted = "SELECT number FROM claims_posting WHERE shift_id = %s"
        [(number,)] = eventually(lambda: self.installation.query(posted, shift_id))
        eventually(lambda: taker.post(f"/postings/{number}/claim/").status_code == 302)
        if self.dice.random() < 0.4:
            eventually(lambda: taker.post(f"/postings/{number}/undo/").status_code == 302)
            self.undone += 1

    def reply(self, *, webhook_is_lost=False):
        """Its answer is a text that is not essential, with words of its own."""
        body = f"TAKE {NO_SUCH_POSTING + len(self.replies)}"
        self.replies.append(self.twilio.receive(phone_number(self.any_taker()), body))
        if not webhook_is_lost:
            with suppress(requests.RequestException):
                self.twilio.forward(self.replies[-1], self.installation.url)

    def any_taker(self):
        return self.dice.randrange(1, NURSES)

    # The disruptions

    def shuffled_disruptions(self):
        disruptions = [
            lambda: self.mid_call(ACCEPT, self.kill_worker),
            lambda: self.mid_call(DROP, self.kill_worker),
            lambda: self.mid_call(ACCEPT, self.crash_database),
            self.kill_worker,
            self.kill_database,
            self.kill_site,
            self.cut_off_twilio,
            lambda: self.twilio.will(refuse(20005, 401)),
        ]
        return self.dice.sample(disruptions, len(disruptions))

    def mid_call(self, behavior, disruption):
        calls, struck = queue.Queue(), threading.Event()

        def keep_it_waiting(sms):
            calls.put(sms)
            struck.wait(120)

        self.twilio.will(replace(behavior, meanwhile=keep_it_waiting))
        self.reply()
        self.until(calls.qsize, within=180)
        disruption(calls.get())
        struck.set()

    def kill_worker(self, sms=None):
        """The one that is sending this text, if it is still alive."""
        victim = self.dice.choice(self.workers)
        if sms:
            asking = "SELECT started_by FROM notifications_attempt WHERE id = %s"
            [(sender,)] = eventually(lambda: self.installation.query(asking, attempt_id(sms)))
            victim = next(
                (worker for worker in self.workers if sender.endswith(f":{worker.pid}")), victim
            )
        assert victim.poll() is None, "a worker had died by itself"
        self.installation.kill(victim)
        self.workers[self.workers.index(victim)] = self.installation.start("worker")

    def crash_database(self, _):
        self.installation.crash_database()

    def kill_database(self):
        eventually(lambda: self.installation.query("SELECT 1"))
        database = self.installation.database
        with locked(database.control_lock):
            pid = (database.cluster / "postmaster.pid").read_text().split()[0]
            os.kill(int(pid), signal.SIGKILL)

    def kill_site(self):
        assert self.site.poll() is None, "the site had died by itself"
        eventually(lambda: self.installation.query("SELECT 1"))
        self.installation.kill(self.site)
        self.reply()
        self.start_site()

    def start_site(self):
        self.site = self.installation.serve("--no-worker", "--processes", 1)

    def cut_off_twilio(self):
        self.twilio.stop()
        self.reply()
        time.sleep(1)
        self.twilio.start()

    # The aftermath

    def unsettled(self):
        return self.installation.query(UNSETTLED)

    def all_replies_found(self):
        return len(self.installation.query("SELECT 1 FROM notifications_reply")) == len(
            self.replies
        )

    def all_failures_found(self):
        failed = [attempt_id(sms) for sms in self.twilio.sent if sms.status == "failed"]
        unaware = "SELECT 1 FROM notifications_attempt WHERE id::text = ANY(%s) AND status <> 5"
        return not self.installation.query(unaware, failed)


def attempt_id(sms):
    return sms.fields["StatusCallback"].split("/")[-2]
