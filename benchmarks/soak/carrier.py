"""This is the soak's stand-in for Twilio, which has to stay quick through a long run."""

import random
from datetime import UTC, datetime, timedelta

from tests.faults.fickle_twilio import FickleTwilio
from tests.support.twilio import ACCEPT, OUR_NUMBER, Behavior, Sms, StandIn

HANG_SECONDS = 35  # longer than a worker waits
TROUBLED_SHARE = 0.03
RECENT_CALLBACKS = 1000
LISTED_FOR = timedelta(minutes=2)


class Carrier(StandIn):
    """The stand-in searches its whole list for each lookup, so old texts are moved out of it."""

    def __init__(self) -> None:
        self.outbound: list[Sms] = []
        self.inbound: list[Sms] = []
        super().__init__()

    def take(self, sms: Sms) -> None:
        with self._queue:
            self.messages.append(sms)
            self.outbound.append(sms)

    def receive(self, phone: str, body: str) -> Sms:
        sms = Sms(OUR_NUMBER, phone, body, direction="inbound", status="received")
        with self._queue:
            self.messages.append(sms)
            self.inbound.append(sms)
        return sms

    def stop_listing(self, settled: set[str]) -> None:
        """Take texts with these SIDs off the list once they are old."""
        old = datetime.now(UTC) - LISTED_FOR
        with self._queue:
            self.messages = [sms for sms in self.messages if sms.at > old or sms.sid not in settled]


class UnreliableTwilio(FickleTwilio):
    """Outside its outages, this gives a few texts a problem each, and delivers the rest."""

    def __init__(self, twilio: Carrier, dice: random.Random) -> None:
        super().__init__(twilio, dice, hang_seconds=HANG_SECONDS)
        self.usual = self.then(ACCEPT, "delivered")
        self.outage: tuple[Behavior, ...] = ()

    def deal(self) -> Behavior:
        if outage := self.outage:
            return self.dice.choice(outage)
        return super().deal() if self.dice.random() < TROUBLED_SHARE else self.usual

    def forget_settled_texts(self, *, received: set[str]) -> None:
        """Stop listing old texts whose callbacks got through, and old replies in `received`."""
        self.twilio.stop_listing(self.heard_of | received)
        del self.callers[:-RECENT_CALLBACKS]  # Older threads have long since ended.
