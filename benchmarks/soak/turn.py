"""One action's means: its dice, a look at the floor, and a phone to tap or text from."""

import json
import re
import secrets
import zlib
from base64 import urlsafe_b64decode
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from urllib.parse import urlencode

from benchmarks.hospital import CSRF_SECRET
from benchmarks.soak.journal import DONE, REFUSED, REPEATED, Tap
from benchmarks.soak.sites import FORM
from benchmarks.soak.staff import CHARGE, NURSE

SENT_TWICE, WEBHOOKS_LOST = 0.03, 0.03
REASON_FOR_ABSENCE = "Migraine"
PRIVATE = re.compile(rf"\b1?\d{{3}}55501\d\d\b|555-01\d\d\b|{REASON_FOR_ABSENCE}")
REPEAT = re.compile("That was already sent")
HTMX = {"HX-Request": "true"}

ITS_EVENTS = """
SELECT FROM (SELECT trace FROM staff_event ORDER BY id DESC LIMIT 300) latest
WHERE trace = ANY(%(traces)s)
"""


class NothingToDo(Exception):
    """The floor has nothing for this action just now. Another is drawn, and this is not counted."""


class Unexpected(Exception):
    pass


def at_once(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return [one.result() for one in [pool.submit(call) for call in calls]]


class Turn:
    def __init__(self, deployment, memory, dice, kind):
        self.deployment, self.memory, self.dice, self.kind = deployment, memory, dice, kind
        self.staff, self.journal = deployment.staff, deployment.journal
        self.people, self.sites = self.staff.people, deployment.sites
        self.unit = dice.choice(list(self.staff.units))

    def chance(self, share):
        return self.dice.random() < share

    def nurse(self):
        return self.dice.choice(self.staff.of(self.unit, NURSE))

    def charge(self, *other_than):
        everyone = self.staff.of(self.unit, CHARGE)
        return self.dice.choice([one for one in everyone if one.id not in other_than])

    # SQL stands in for her eyes, since reading a page before each tap would double the load.

    def rows(self, sql, **parameters):
        return self.deployment.rows(sql, unit=self.unit, **parameters)

    def some(self, sql, most, **parameters):
        """Rows that have an `id`, in an order that the dice decide."""
        shuffled = f"SELECT * FROM ({sql}) found ORDER BY hashint8(id + %(salt)s) LIMIT {most}"
        if found := self.rows(shuffled, salt=self.dice.getrandbits(30), **parameters):
            return found
        raise NothingToDo

    def one(self, sql, **parameters):
        return self.some(sql, 1, **parameters)[0]

    # The site

    def get(self, person, path, *, expect=(200,), headers=None, method="GET"):
        answer = self.sites.ask(method, path, headers=cookies_of(person) | (headers or {}))
        self.journal.reads[answer.trace] = path
        if answer.status_code not in expect:
            raise Unexpected(f"{method} {path} got {answer.status_code}")
        is_trusted = person and person.access > NURSE
        if not is_trusted and (found := PRIVATE.search(answer.text)):
            reader = person.name if person else "a program"
            self.journal.leaks.append(f"{path} showed {found[0]} to {reader}")
        return answer

    def post(self, person, path, fields, headers=None):
        body = urlencode({"csrfmiddlewaretoken": CSRF_SECRET, **fields})
        answer = self.sites.ask("POST", path, body, cookies_of(person) | FORM | (headers or {}))
        if answer.status_code not in {200, 302}:
            raise Unexpected(f"POST {path} got {answer.status_code}")
        return answer

    def tap(self, person, path, fields=None, *, done, in_place=False, **facts):
        """`done` matches what she is told if it worked. A few go to both sites at once."""
        key = secrets.token_urlsafe(9)

        def send():
            form = {"form_key": key, **(fields or {})}
            answer = self.post(person, path, form, HTMX if in_place else {})
            said = said_in(answer)
            outcome = DONE if re.match(done, said) else REPEATED if REPEAT.match(said) else REFUSED
            if outcome == REFUSED:
                self.journal.refusals[self.kind, re.sub(r"\d+", "N", said)[:70]] += 1
            self.journal.taps.append(Tap(self.kind, answer.trace, outcome, key, **facts))
            return outcome

        return min(at_once(send, send)) if self.chance(SENT_TWICE) else send()

    def tap_on(self, shift, person, action, fields=None, *, done):
        """A form about a shift carries the state that her page showed."""
        seen = {"seen": state_of(shift), **(fields or {})}
        saw = shift.holder_id, shift.starts_at, shift.ends_at
        outcome = self.tap(person, f"/shifts/{shift.id}/{action}/", seen, done=done, saw=saw)
        self.memory.old_pages.append(shift)
        return outcome

    # Texts

    def text(self, person, body, *, done="(?!)"):
        """It worked if it made history, or if `done` matches the answer that it was given."""
        twilio = self.deployment.twilio
        sms = twilio.receive(person.phone, body)
        if self.chance(WEBHOOKS_LOST):
            return "webhook lost"

        def forward():
            return twilio.forward(sms, self.deployment.installation.url)

        answers = at_once(forward, forward) if self.chance(SENT_TWICE) else [forward()]
        if not (answered := [one for one in answers if not one.is_a_failure]):
            return "webhook lost"
        if statuses := {one.status_code for one in answered} - {200}:
            raise Unexpected(f"The webhook for {body} got {statuses}")
        traces = [one.trace for one in answered]
        self.journal.taps += [Tap(self.kind, trace, "answered", sms.sid) for trace in traces]
        told = self.rows(
            "SELECT body FROM notifications_message WHERE key = ANY(%(keys)s)",
            keys=[f"reply:{sms.sid}/{kind}/{person.phone}" for kind in ("answer", "passed on")],
        )
        worked = any(re.search(done, one.body) for one in told)
        return DONE if worked or self.rows(ITS_EVENTS, traces=traces) else REFUSED


def cookies_of(person):
    return {"Cookie": f"sessionid={person.session}; csrftoken={CSRF_SECRET}"} if person else {}


def state_of(shift):
    return f"{shift.holder_id}/{shift.starts_at.timestamp():.0f}/{shift.ends_at.timestamp():.0f}"


def said_in(answer):
    """After a redirect it is in a cookie, which saves loading the next page."""
    for cookie in answer.headers.get_all("Set-Cookie", []):
        if found := re.match(r'messages="?(\.?)([\w-]+):', cookie):
            packed = urlsafe_b64decode(found[2] + "==")
            return json.loads(zlib.decompress(packed) if found[1] else packed)[0][3]
    found = re.search(
        r'(?:data-announce|class="[^"]*error[^"]*"[^>]*)>(?:<li>)?(.*?)<', answer.text
    )
    return unescape(found[1]) if found else ""
