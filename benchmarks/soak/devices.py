"""These are the browsers that take push notifications. Some are unreliable, and some expire."""

import random
import time
from datetime import UTC, datetime
from math import inf
from typing import Any, NamedTuple

from tests.support.push import PushService

SHOWN, GONE, UNAVAILABLE, REJECTED = 201, 410, 503, 400
WORKS, EXPIRES = "works", "expires"
UNRELIABLE, REJECTS = "is often unavailable", "rejects some pushes"
CONDITIONS = [WORKS, EXPIRES, UNRELIABLE, REJECTS]
FAILURE_SHARE = 0.3
LONGEST_LIFE = 6  # pushes, for a subscription that expires


class Push(NamedTuple):
    at: datetime
    title: str
    body: str


class Browser:
    def __init__(self, service: PushService, owner: int, condition: str, seed: float) -> None:
        self.owner, self.condition, self.dice = owner, condition, random.Random(seed)
        self.address = ""  # the outbox's name for it, once it has subscribed
        self.subscribed_at = self.unsubscribed_at = inf
        self.shown: list[Push] = []
        self.failures = 0
        self._life = self.dice.randrange(LONGEST_LIFE) if condition == EXPIRES else inf
        self._device = service.new_device()
        self._device.meanwhile, self._device.pushes = self._choose_answer, self
        self.subscription = self._device.subscription

    def append(self, push: dict[str, Any]) -> None:
        """Receive a push that the stand-in has decrypted."""
        notification = push["notification"]
        self.shown.append(Push(datetime.now(UTC), notification["title"], notification["body"]))

    def note_unsubscribed(self) -> None:
        self.unsubscribed_at = min(self.unsubscribed_at, time.time())

    def _choose_answer(self) -> None:
        status = SHOWN
        if len(self.shown) >= self._life:
            status = GONE
            self.note_unsubscribed()
        elif self.dice.random() < FAILURE_SHARE:
            status = {UNRELIABLE: UNAVAILABLE, REJECTS: REJECTED}.get(self.condition, SHOWN)
        self.failures += status != SHOWN
        self._device.status = status


class Browsers(PushService):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__()
        self.everyone: list[Browser] = []

    def new_browser(self, owner: int, seed: float) -> Browser:
        condition = CONDITIONS[len(self.everyone) % len(CONDITIONS)]
        self.everyone.append(browser := Browser(self, owner, condition, seed))
        return browser

    def note_unsubscribed(self, owner: int) -> None:
        for browser in self.everyone:
            if browser.owner == owner:
                browser.note_unsubscribed()

    def handle_error(self, *_: object) -> None:
        """Ignore a broken request, since workers are killed on purpose."""
