"""A turn is what one action has to work with: dice, a view of the floor, and people's phones."""

import json
import random
import re
import secrets
import time
import zlib
from base64 import urlsafe_b64decode
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from html import unescape
from threading import Lock
from typing import Any
from urllib.parse import urlencode

from benchmarks.hospital import CSRF_SECRET
from benchmarks.soak.deployment import Deployment
from benchmarks.soak.journal import DONE, REFUSED, REPEATED, Tap
from benchmarks.soak.memory import Memory
from benchmarks.soak.sites import FORM, Answer, Unexpected
from benchmarks.soak.staff import CHARGE, NURSE, SCHEDULER, Person

SENT_TWICE, WEBHOOKS_LOST = 0.03, 0.03
REASON_FOR_ABSENCE = "Migraine"
PRIVATE = re.compile(rf"\b1?\d{{3}}55501\d\d\b|555-01\d\d\b|{REASON_FOR_ABSENCE}")
REPEAT = re.compile("That was already sent")
HTMX = {"HX-Request": "true"}
OVERRIDE = {"reason": "Short tonight"}

RECENT_EVENTS = """
SELECT FROM (SELECT trace FROM staff_event ORDER BY id DESC LIMIT 300) latest
WHERE trace = ANY(%(traces)s)
"""

Row = Any  # a named tuple from a query
Fields = dict[str, Any]


class NothingToDo(Exception):
    """The floor has nothing for this action right now. It is not counted, and another is drawn."""


class SignedOut(Exception):
    """Another client changed this person's phone, or took them off the staff, during the action."""


def at_once(*calls: Callable[[], Any]) -> list[Any]:
    with ThreadPoolExecutor(len(calls)) as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def best_of(outcomes: Collection[str]) -> str:
    return DONE if DONE in outcomes else min(outcomes)


@contextmanager
def unless_busy(lock: Lock) -> Iterator[None]:
    if not lock.acquire(blocking=False):
        raise NothingToDo
    try:
        yield
    finally:
        lock.release()


class Turn:
    def __init__(self, deployment: Deployment, memory: Memory, dice: random.Random, kind: str):
        self.deployment, self.memory, self.dice, self.kind = deployment, memory, dice, kind
        self.staff, self.journal = deployment.staff, deployment.journal
        self.sites = deployment.sites
        self.unit = dice.choice(list(self.staff.units))
        self.looked_at = time.time()  # when the oldest thing that it acts on was seen

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    # People

    def person(self, person_id: int) -> Person:
        """Return someone who is signed in."""
        if not ((person := self.staff.people.get(person_id)) and person.session):
            raise NothingToDo
        return person

    def nurse(self) -> Person:
        return self.dice.choice(self.staff.of(self.unit, NURSE))

    def charge(self, *other_than: int | None) -> Person:
        everyone = self.staff.of(self.unit, CHARGE)
        return self.dice.choice([person for person in everyone if person.id not in other_than])

    def scheduler(self) -> Person:
        return self.staff.of(self.unit, SCHEDULER)[0]

    # Clients find things by SQL, since loading a page before each tap would double the load.

    def rows(self, sql: str, **parameters: Any) -> list[Row]:
        return self.deployment.rows(sql, unit=self.unit, horizon=self.memory.horizon, **parameters)

    def count(self, sql: str, **parameters: Any) -> int:
        return self.rows(f"SELECT count(*) FROM ({sql}) found", **parameters)[0][0]

    def sample(self, sql: str, most: int, **parameters: Any) -> list[Row]:
        """Return some of a query's rows, chosen by the dice. They must have an `id`."""
        shuffled = f"SELECT * FROM ({sql}) found ORDER BY hashint8(id + %(salt)s) LIMIT {most}"
        if found := self.rows(shuffled, salt=self.dice.getrandbits(30), **parameters):
            return found
        raise NothingToDo

    def choose(self, sql: str, **parameters: Any) -> Row:
        return self.sample(sql, 1, **parameters)[0]

    # The site

    def get(
        self,
        person: Person | None,
        path: str,
        *,
        expect: Collection[int] = (200,),
        headers: dict[str, str] | None = None,
        method: str = "GET",
    ) -> Answer:
        answer = self.sites.ask(method, path, headers=cookies_of(person) | (headers or {}))
        self.journal.reads[answer.trace] = path
        self._require(expect, person, f"{method} {path}", answer)
        is_trusted = person and person.access > NURSE
        if not is_trusted and (found := find_private(answer.text)):
            reader = person.name if person else "a program"
            self.journal.leaks.append(f"{path} showed {found} to {reader}")
        return answer

    def post(
        self,
        person: Person | None,
        path: str,
        fields: Fields,
        headers: dict[str, str] | None = None,
    ) -> Answer:
        body = urlencode({"csrfmiddlewaretoken": CSRF_SECRET, **fields}, doseq=True)
        answer = self.sites.ask("POST", path, body, cookies_of(person) | FORM | (headers or {}))
        self._require({200, 302}, person, f"POST {path}", answer)
        return answer

    def _require(
        self, statuses: Collection[int], person: Person | None, request: str, answer: Answer
    ) -> None:
        leads_to = answer.headers.get("Location") or answer.headers.get("HX-Redirect") or ""
        if answer.status_code in statuses and not leads_to.startswith("/signin/"):
            return
        if person and self.staff.people[person.id].session != person.session:
            raise SignedOut
        raise Unexpected(request, answer)

    def tap(
        self,
        person: Person,
        path: str,
        fields: Fields | None = None,
        *,
        done: str,
        in_place: bool = False,
        **facts: Any,
    ) -> str:
        """Submit a form. `done` matches what the person is told if it worked.

        A few forms go to both sites at once.
        """
        key = secrets.token_urlsafe(9)

        def send() -> str:
            form = {"form_key": key, **(fields or {})}
            answer = self.post(person, path, form, HTMX if in_place else {})
            said = said_in(answer)
            outcome = DONE if re.match(done, said) else REPEATED if REPEAT.match(said) else REFUSED
            if outcome == REFUSED:
                self.journal.refusals[self.kind, re.sub(r"\d+", "N", said)[:70]] += 1
            self.note_tap(answer, outcome, key, **facts)
            return outcome

        return best_of(at_once(send, send)) if self.chance(SENT_TWICE) else send()

    def tap_on(
        self, shift: Row, person: Person, action: str, fields: Fields | None = None, *, done: str
    ) -> str:
        """Submit a form about a shift, which carries the state that its page showed."""
        seen = {"seen": state_of(shift), **(fields or {})}
        saw = shift.holder_id, shift.starts_at, shift.ends_at
        outcome = self.tap(person, f"/shifts/{shift.id}/{action}/", seen, done=done, saw=saw)
        self.memory.old_pages.append((shift, self.looked_at))
        return outcome

    def note_tap(self, answer: Answer, outcome: str, key: str, **facts: Any) -> None:
        tap = Tap(self.kind, answer.trace, outcome, key, during=answer.during, **facts)
        self.journal.taps.append(tap)

    # Texts

    def text(self, person: Person, body: str, *, done: str | None = None) -> str:
        """Send a reply. It worked if it made history, or if `done` matches its answer."""
        twilio = self.deployment.twilio
        sms = twilio.receive(person.phone, body)
        if self.chance(WEBHOOKS_LOST):
            return "webhook lost"

        def forward() -> Answer:
            return twilio.forward(sms, self.deployment.installation.url)

        sent = at_once(forward, forward) if self.chance(SENT_TWICE) else [forward()]
        if not (answers := [answer for answer in sent if not answer.is_a_failure]):
            return "webhook lost"
        for answer in answers:
            self._require({200}, None, f"The webhook for {body}", answer)
            self.note_tap(answer, "answered", sms.sid)
        if self.rows(RECENT_EVENTS, traces=[answer.trace for answer in answers]):
            return DONE
        keys = [f"reply:{sms.sid}/{kind}/{person.phone}" for kind in ("answer", "passed on")]
        told = "SELECT body FROM notifications_message WHERE key = ANY(%(keys)s)"
        worked = done and any(re.search(done, text.body) for text in self.rows(told, keys=keys))
        return DONE if worked else REFUSED


def find_private(page: str) -> str | None:
    """Return a phone number or a reason for absence, if the page has one."""
    could_have_one = any(sign in page for sign in ("55501", "555-01", REASON_FOR_ABSENCE))
    return found[0] if could_have_one and (found := PRIVATE.search(page)) else None


def cookies_of(person: Person | None) -> dict[str, str]:
    session = f"sessionid={person.session}; " if person else ""
    return {"Cookie": f"{session}csrftoken={CSRF_SECRET}"}


def state_of(shift: Row) -> str:
    state = f"{shift.holder_id}/{shift.starts_at.timestamp():.0f}/{shift.ends_at.timestamp():.0f}"
    return state if shift.kind == "floor" else f"{state}/{shift.kind}"


def said_in(answer: Answer) -> str:
    """Return an answer's message. After a redirect it is in a cookie, which saves a page load."""
    for cookie in answer.headers.get_all("Set-Cookie", []):
        if found := re.match(r'messages="?(\.?)([\w-]+):', cookie):
            packed = urlsafe_b64decode(found[2] + "==")
            return json.loads(zlib.decompress(packed) if found[1] else packed)[0][3]
    found = re.search(
        r'(?:data-announce|class="[^"]*error[^"]*"[^>]*)>(?:<li>)?(.*?)<', answer.text
    )
    return unescape(found[1]) if found else ""


def seen_in_form(page: str, containing: str) -> list[str] | None:
    """Return the `seen` fields of the first form with these words, or None if there is no form."""
    for form in re.findall(r"<form\b.*?</form>", page, re.DOTALL):
        if containing in form:
            return list(map(unescape, re.findall(r'name="seen" value="(.*?)"', form)))
    return None
