"""This module makes things fail while the clients work. Each kind comes once before any repeats."""

import os
import random
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from benchmarks.soak.carrier import HANG_SECONDS, UnreliableTwilio
from benchmarks.soak.deployment import Deployment
from benchmarks.soak.journal import DATABASE, Failover
from benchmarks.soak.sites import send
from benchmarks.soak.standby import Standby
from shiftswap.runtime.data_folder import locked
from tests.support.installation import eventually
from tests.support.twilio import ACCEPT, ACCEPT_THEN_DROP, DROP, UNAVAILABLE, Behavior, refuse

MOST_ACTIONS_BETWEEN = 2500
OUTAGE_SECONDS = 8
LAG_SECONDS, TEXTS_TO_FORGET = 5, 40
RECOVERY_SECONDS = 3


class Disruptions:
    def __init__(self, deployment: Deployment, seed: int) -> None:
        self.deployment, self.journal = deployment, deployment.journal
        self.installation, self.twilio = deployment.installation, deployment.twilio
        self.dice = random.Random(f"{seed}/disruptions")
        self.unreliable = UnreliableTwilio(self.twilio, random.Random(f"{seed}/twilio"))
        hangs = [replace(drop, pause=HANG_SECONDS) for drop in (DROP, ACCEPT_THEN_DROP)]
        self.kinds = {
            "site killed": self.kill_site,
            "worker killed": self.kill_worker,
            "both workers killed during a call": self.kill_workers_during_a_call,
            "PostgreSQL restarted": partial(self.stop_database, self.installation.database.stop),
            "PostgreSQL killed": partial(self.stop_database, self.kill_postmaster),
            "failover to a synchronous standby": self.fail_over_without_loss,
            "failover to a standby that is behind": self.fail_over_with_loss,
            "Twilio refuses connections": self.cut_off_twilio,
            "Twilio refuses the account": partial(self.break_twilio, refuse(20005, 401)),
            "Twilio hangs": partial(self.break_twilio, *hangs, lookups_meet=hangs[0]),
            "Twilio drops calls": partial(
                self.break_twilio, DROP, ACCEPT_THEN_DROP, lookups_meet=UNAVAILABLE
            ),
        }

    def run_during(self, actions: int, is_over: threading.Event) -> None:
        gap, deck = min(MOST_ACTIONS_BETWEEN, actions // (len(self.kinds) + 2) or 1), []
        for due in range(gap, actions, gap):
            while self.journal.count < due and not is_over.wait(0.1):
                pass
            if is_over.is_set():
                return
            deck = deck or self.dice.sample(list(self.kinds), len(self.kinds))
            self.kinds[kind := deck.pop()]()
            self.journal.disruptions[kind] += 1

    def kill_site(self) -> None:
        port = self.dice.choice(self.deployment.ports)
        with self.journal.outage(port):
            self.kill(self.deployment.servers[port])
            self.deployment.start_site(port)

    def kill_worker(self) -> None:
        workers, index = self.deployment.workers, self.dice.randrange(2)
        self.kill(workers[index])
        workers[index] = self.installation.start("worker")

    def kill_workers_during_a_call(self) -> None:
        """Leave the workers down for a while, so that timers come due with nobody to run them."""
        called = threading.Event()
        self.twilio.will(replace(ACCEPT, meanwhile=lambda sms: called.set(), pause=2))
        called.wait(OUTAGE_SECONDS)
        for worker in self.deployment.workers:
            self.kill(worker)
        time.sleep(OUTAGE_SECONDS)
        self.deployment.start_workers()

    def kill(self, process: subprocess.Popen) -> None:
        self.deployment.require_alive(process)
        self.installation.kill(process)

    def stop_database(self, stop: Callable[[], None]) -> None:
        """Stop the database. Unless a standby takes over, the product has to start it again."""
        with self.journal.outage(DATABASE):
            with locked(self.installation.database.control_lock):
                stop()
            time.sleep(1)
            eventually(self.both_sites_reach_the_database, within=180)
            time.sleep(RECOVERY_SECONDS)

    def kill_postmaster(self) -> None:
        pid = (self.installation.database.cluster / "postmaster.pid").read_text().split()[0]
        os.kill(int(pid), signal.SIGKILL)

    def fail_over_without_loss(self) -> None:
        with self.failing_over(is_lossy=False) as (standby, _):
            standby.make_synchronous()

    def fail_over_with_loss(self) -> None:
        """Changes to the staff wait, since the product cannot tell when it has lost one."""
        with self.deployment.changing_people, self.failing_over(is_lossy=True) as (standby, record):
            standby.fall_behind(record)
            # Stay behind until texts have gone out, which an earlier disruption may have delayed.
            enough, deadline = len(self.twilio.outbound) + TEXTS_TO_FORGET, time.time() + 60
            time.sleep(LAG_SECONDS)
            while len(self.twilio.outbound) < enough and time.time() < deadline:
                time.sleep(0.1)

    @contextmanager
    def failing_over(self, *, is_lossy: bool) -> Iterator[tuple[Standby, Failover]]:
        """Start a standby, let the caller prepare it, and then promote it."""
        standby, failover = Standby(self.installation), Failover(is_lossy)
        self.deployment.standby = standby.database
        self.journal.failovers.append(failover)
        yield standby, failover
        self.stop_database(partial(standby.take_over, failover))

    def both_sites_reach_the_database(self) -> bool:
        return self.installation.query("SELECT 1") and not any(
            send(port, "GET", "/feed/nobody/shifts.ics").is_a_failure
            for port in self.deployment.ports
        )

    def cut_off_twilio(self) -> None:
        self.twilio.stop()
        time.sleep(OUTAGE_SECONDS)
        self.twilio.start()

    def break_twilio(self, *behaviors: Behavior, lookups_meet: Behavior = ACCEPT) -> None:
        self.unreliable.outage, self.twilio.questions_meet = behaviors, lookups_meet
        time.sleep(OUTAGE_SECONDS)
        self.unreliable.outage, self.twilio.questions_meet = (), ACCEPT
