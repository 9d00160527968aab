"""Makes the stand-in deal each request a fate, from a shuffled deck so that none is left out."""

import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import requests

from tests.support.twilio import (
    ACCEPT,
    ACCEPT_THEN_CRASH,
    ACCEPT_THEN_DROP,
    CRASH,
    DROP,
    RATE_LIMIT,
    UNAVAILABLE,
    refuse,
)


class FickleTwilio:
    def __init__(self, twilio, dice, *, hang_seconds):
        self.twilio, self.dice = twilio, dice
        self.dealt = Counter()
        self.refused_for_good = []
        self.heard_of = set()  # the SIDs about which a callback got through
        self.deck, self.callers, self.lock = [], [], threading.Lock()
        unlisted = replace(ACCEPT_THEN_DROP, listed=False)
        self.usual = self.then(ACCEPT, "sent", "delivered")
        self.fates = {
            "delivered": self.usual,
            "rate-limited": RATE_LIMIT,
            "unavailable": UNAVAILABLE,
            "refused for good": replace(refuse(21614), meanwhile=self.refused_for_good.append),
            "refused with a new code": replace(
                refuse(31337), meanwhile=self.refused_for_good.append
            ),
            "crashed": CRASH,
            "dropped": DROP,
            "hung": replace(DROP, pause=hang_seconds),
            "accepted, then hung": replace(ACCEPT_THEN_DROP, pause=hang_seconds),
            "accepted, then crashed": ACCEPT_THEN_CRASH,
            "accepted, then dropped": ACCEPT_THEN_DROP,
            "known only by its callback": self.then(unlisted, "delivered", after=2),
            "sent without a trace": unlisted,
            "called back early": replace(ACCEPT, meanwhile=lambda sms: self.tell(sms, "delivered")),
            "called back late": self.then(ACCEPT, "delivered", after=3),
            "called back twice": self.then(ACCEPT, "sent", "sent", "delivered", "delivered"),
            "called back out of order": self.then(ACCEPT, "delivered", "sent", "queued"),
            "never called back": ACCEPT,
            "failed in the queue": self.then(ACCEPT, "failed", "failed"),
        }
        twilio.otherwise = self.deal

    def deal(self):
        with self.lock:
            self.deck = self.deck or self.dice.sample(list(self.fates), len(self.fates))
            fate = self.deck.pop()
            self.dealt[fate] += 1
            return self.fates[fate]

    def calm_down(self):
        self.twilio.otherwise = lambda: self.usual
        for caller in list(self.callers):
            caller.join()

    def then(self, behavior, *statuses, after=0.1):
        def call_back(sms):
            time.sleep(after)
            for status in statuses:
                self.tell(sms, status)

        def meanwhile(sms):
            if "failed" in statuses:
                sms.status, sms.error_code = "failed", 30001
            caller = threading.Thread(target=call_back, args=[sms], daemon=True)
            caller.start()
            self.callers.append(caller)

        return replace(behavior, meanwhile=meanwhile)

    def tell(self, sms, status):
        """Once only: Twilio does not repeat a callback that meets an outage."""
        with suppress(requests.RequestException):
            if self.twilio.call_back(sms, status, sms.error_code).status_code == 204:
                self.heard_of.add(sms.sid)
