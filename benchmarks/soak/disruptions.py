"""What goes wrong while the floors work. Every kind comes once before any comes again."""

import os
import random
import signal
import threading
import time
from dataclasses import replace

from benchmarks.soak.journal import DATABASE
from benchmarks.soak.sites import send
from shiftswap.runtime.data_folder import locked
from tests.faults.fickle_twilio import FickleTwilio
from tests.support.installation import eventually
from tests.support.twilio import ACCEPT, ACCEPT_THEN_DROP, DROP, UNAVAILABLE, refuse

MOST_ACTIONS_BETWEEN = 1500
SPELL_SECONDS = 8
HANG_SECONDS = 35  # longer than a worker waits
RECOVERY_SECONDS = 3
ODD_FATES = 0.03


class MoodyTwilio(FickleTwilio):
    """Between its bad spells, it deals an odd fate to a few texts and delivers the rest."""

    def __init__(self, twilio, dice):
        super().__init__(twilio, dice, hang_seconds=HANG_SECONDS)
        self.usual, self.spell = self.then(ACCEPT, "delivered"), ()

    def deal(self):
        if spell := self.spell:
            return self.dice.choice(spell)
        return super().deal() if self.dice.random() < ODD_FATES else self.usual


class Disruptions:
    def __init__(self, deployment, seed):
        self.deployment, self.journal = deployment, deployment.journal
        self.installation, self.twilio = deployment.installation, deployment.twilio
        self.dice = random.Random(f"{seed}/disruptions")
        self.moody = MoodyTwilio(self.twilio, random.Random(f"{seed}/twilio"))
        hang = [replace(one, pause=HANG_SECONDS) for one in (DROP, ACCEPT_THEN_DROP)]
        self.kinds = {
            "site killed": self.kill_site,
            "worker killed": self.kill_worker,
            "both workers killed in mid-call": self.kill_workers_in_mid_call,
            "PostgreSQL restarted": lambda: self.lose_database(self.installation.database.stop),
            "PostgreSQL killed": lambda: self.lose_database(self.kill_postmaster),
            "Twilio refuses connections": self.cut_off_twilio,
            "Twilio refuses the account": lambda: self.spell(refuse(20005, 401)),
            "Twilio hangs": lambda: self.spell(*hang, questions_meet=hang[0]),
            "Twilio drops calls": lambda: self.spell(
                DROP, ACCEPT_THEN_DROP, questions_meet=UNAVAILABLE
            ),
        }

    def strike_during(self, actions, is_over):
        gap, deck = min(MOST_ACTIONS_BETWEEN, actions // (len(self.kinds) + 2) or 1), []
        for due in range(gap, actions, gap):
            while self.journal.count < due and not is_over.wait(0.1):
                pass
            if is_over.is_set():
                return
            deck = deck or self.dice.sample(list(self.kinds), len(self.kinds))
            self.kinds[kind := deck.pop()]()
            self.journal.disruptions[kind] += 1

    def kill_site(self):
        port = self.dice.choice(self.deployment.ports)
        with self.journal.outage(port):
            self.kill(self.deployment.servers[port])
            self.deployment.start_site(port)

    def kill_worker(self):
        workers, which = self.deployment.workers, self.dice.randrange(2)
        self.kill(workers[which])
        workers[which] = self.installation.start("worker")

    def kill_workers_in_mid_call(self):
        """Timers then fall due with nobody to run them."""
        called = threading.Event()
        self.twilio.will(replace(ACCEPT, meanwhile=lambda sms: called.set(), pause=2))
        called.wait(SPELL_SECONDS)
        for worker in self.deployment.workers:
            self.kill(worker)
        time.sleep(SPELL_SECONDS)
        self.deployment.start_workers()

    def kill(self, process):
        self.deployment.require_alive(process)
        self.installation.kill(process)

    def lose_database(self, stop):
        """The product's own processes have to start it again."""
        with self.journal.outage(DATABASE):
            with locked(self.installation.database.control_lock):
                stop()
            time.sleep(1)
            eventually(self.both_sites_reach_the_database, within=180)
            time.sleep(RECOVERY_SECONDS)

    def kill_postmaster(self):
        pid = (self.installation.database.cluster / "postmaster.pid").read_text().split()[0]
        os.kill(int(pid), signal.SIGKILL)

    def both_sites_reach_the_database(self):
        return self.installation.query("SELECT 1") and not any(
            send(port, "GET", "/feed/nobody/shifts.ics").is_a_failure
            for port in self.deployment.ports
        )

    def cut_off_twilio(self):
        self.twilio.stop()
        time.sleep(SPELL_SECONDS)
        self.twilio.start()

    def spell(self, *behaviours, questions_meet=ACCEPT):
        self.moody.spell, self.twilio.questions_meet = behaviours, questions_meet
        time.sleep(SPELL_SECONDS)
        self.moody.spell, self.twilio.questions_meet = (), ACCEPT
