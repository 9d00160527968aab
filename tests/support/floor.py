"""A fixed cast on a floor whose clock the test moves. It starts on Monday 1 March 2027 at 09:00."""

import json
import re
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from html import unescape
from html.parser import HTMLParser
from textwrap import dedent

import time_machine
from django.test import Client

from claims.hospital.tokens import make_token
from claims.planning.importing import publish_file
from claims.roster.models import Shift
from claims.roster.unit_rules import set_filling, set_rules
from claims.rules.wishes import Half, Wish
from claims.sheets.files.workbook import read_text
from claims.staff.access.hospital_wide import grant
from claims.staff.changes import OPERATOR
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Event
from claims.staff.people import Details, add_member
from claims.staff.qualifications import set_qualification
from claims.staff.units import add_unit, role_named
from claims.swaps.claims import claim_posting
from claims.swaps.models import Posting
from claims.swaps.people.preferences import set_wish
from claims.swaps.postings import post_shift, post_vacancy
from claims.swaps.texts import describe
from claims.swaps.undo import undo_claim
from claims.time_off.actions import pieces_to_settle
from claims.undoing.actions import undo_change
from notifications.database import database_now
from notifications.queue.registry import all_jobs
from notifications.trace import tracing
from shiftswap.demo import clock

DAY, NIGHT = "07:00-19:00", "19:00-07:00"
MON, TUE, WED, THU, FRI, SAT, SUN = (date(2027, 3, day) for day in range(1, 8))
TAG = re.compile(r'<[a-z!/][^>"]*(?:"[^"]*"[^>"]*)*>')


@contextmanager
def open_floor(twilio, kind=None):
    twilio.post = lambda url, fields, headers: Client().post(url, fields, headers=headers)
    with time_machine.travel(datetime(2027, 3, 1, tzinfo=UTC), tick=False) as traveler:
        yield (kind or Floor)(twilio, traveler)


class Floor:
    def __init__(self, twilio, traveler):
        self.twilio, self.traveler = twilio, traveler
        self._hired = 0
        self._read = set()
        self.gather_the_cast()

    def gather_the_cast(self):
        self.unit = add_unit(by=OPERATOR, name="4 West", timezone="America/New_York")
        self.other_unit = add_unit(by=OPERATOR, name="5 East", timezone="America/New_York")
        self.set_clock(self.at(MON, "09:00"))
        self.maria = self.hire("Maria Lopez")
        self.denise = self.hire("Denise Carter")
        self.linh = self.hire("Linh Nguyễn")
        self.keisha = self.hire("Keisha Grant", role="CNA")
        self.grace = self.hire("Grace Kim", access=Access.CHARGE)
        self.pat = self.hire("Pat Okafor", role="Manager", access=Access.SCHEDULER)
        self.outsider = self.hire("Olive Other", access=Access.SCHEDULER, unit=self.other_unit)

    # Arranging

    def hire(self, name, *, role="RN", access=Access.NURSE, unit=None, offers=False):
        """Offers are muted unless asked for, so that each test reads only the texts it is about."""
        area, line = divmod(self._hired, 99)
        self._hired += 1
        phone = f"+1{202 + area}5550{101 + line}"
        details = Details(name=name, phone=phone, role=role, access=access)
        person = add_member(by=OPERATOR, unit=unit or self.unit, details=details).person
        return self.choose(person, wants_offers=offers, welcomed=True)

    def choose(self, person, **choices):
        vars(person).update(choices)
        person.save(update_fields=choices)
        return person

    def also_works_on(self, unit, person, *, role="RN", access=Access.NURSE):
        details = Details(name=person.name, phone=person.phone, role=role, access=access)
        return add_member(by=OPERATOR, unit=unit, details=details)

    def employ(self, person, hired="", employment="staff"):
        hired_on = date.fromisoformat(hired) if hired else None
        return self.choose(person, hired_on=hired_on, employment=employment)

    def supervisor(self, name="Sam Super", level="house"):
        person = self.hire(name, role="Supervisor", unit=self.other_unit)
        grant(by=OPERATOR, person=person, level=level)
        person.refresh_from_db()
        return person

    def member(self, person):
        return self.unit.memberships.get(person=person)

    def at(self, day, clock_time):
        return self.unit.clock.instant(day, time.fromisoformat(clock_time))

    def span(self, day, hours=DAY):
        return Span(*self.unit.clock.period(day, *times(hours)))

    def rules(self, **settings):
        set_rules(by=OPERATOR, unit=self.unit, settings=settings)

    def fill(self, **settings):
        set_filling(by=OPERATOR, unit=self.unit, settings=settings)
        self.unit.refresh_from_db()

    def qualify(self, person, name, last_day=None):
        set_qualification(by=OPERATOR, member=self.member(person), name=name, last_day=last_day)

    def shift(self, holder, day=WED, hours=DAY, *, role="RN", unit=None, kind="floor"):
        unit = unit or self.unit
        shift = Shift(unit=unit, role=role_named(unit, role), holder=holder, source="file")
        shift.listed_for, shift.kind = holder, kind
        shift.set_hours(*unit.clock.period(day, *times(hours)))
        shift.mark_official()
        shift.save()
        return shift

    def post(self, holder, day=WED, hours=DAY, *, note="", **options):
        return post_shift(by=holder, shift=self.shift(holder, day, hours, **options), note=note)

    def vacancy(self, day=WED, hours=DAY, role="RN"):
        start, end = times(hours)
        role = role_named(self.unit, role)
        return post_vacancy(by=self.grace, unit=self.unit, role=role, day=day, start=start, end=end)

    # Acting

    def claim(self, person, posting, **options):
        return claim_posting(by=person, posting=Posting.with_trades.get(pk=posting.pk), **options)

    def publish(self, content, **answers):
        """Answers are given by kind, or as a dict for each subject of a kind."""
        sheets = read_text(dedent(content).strip()) if isinstance(content, str) else content
        given = {
            f"{kind}:{subject.casefold()}" if subject else kind: text
            for kind, answer in answers.items()
            for subject, text in (answer if isinstance(answer, dict) else {"": answer}).items()
        }
        return publish_file(by=self.pat, unit=self.unit, sheets=sheets, answers=given)

    def wish(self, person, day, wish, half="both"):
        return set_wish(by=person, day=day, wish=Wish(wish), half=Half(half))

    def undo(self, person, posting):
        undo_claim(by=person, posting=posting)

    def last_change(self, kind=None):
        """The newest event that has an undo, of this kind if one is given."""
        events = Event.objects.filter(facts__has_key="before").order_by("pk")
        return (events.filter(kind=kind) if kind else events).last()

    def undo_change(self, event=None, *, by=None, **options):
        return undo_change(by=by or self.grace, event=event or self.last_change(), **options)

    def undo_path(self, event=None):
        event = event or self.last_change()
        return f"/units/{event.unit_id}/history/{event.pk}/undo/"

    def browser(self, person=None):
        browser = Browser()
        if person:
            browser.force_login(person)
        return browser

    def program(self, name="Payroll", **reach):
        """A client that sends a new token."""
        token = make_token(by=OPERATOR, name=name, **reach)
        return Program(headers={"Authorization": f"Bearer {token}"})

    def reply(self, person, body):
        sms = self.twilio.receive(getattr(person, "phone", person), body)
        assert self.twilio.forward(sms, "http://testserver").status_code == 200
        return sms

    # Time

    def set_clock(self, moment: datetime):
        """Time passes with no worker running."""
        clock.set_to(moment)
        self.traveler.move_to(moment)

    def wait(self, **length):
        self.wait_until(database_now() + timedelta(**length))

    def wait_until(self, moment):
        """Time passes, and a worker runs each job as it falls due."""
        clock.run_until(moment, set_clock=self.set_clock)

    def work(self, *chores):
        for name in chores:
            with tracing(f"job {name} in a test"):
                all_jobs()[name].run()
        self.wait()

    # Looking

    def holder(self, shift_or_posting):
        shift = getattr(shift_or_posting, "shift", shift_or_posting)
        return Shift.objects.get(pk=shift.pk).holder

    def shifts_shown_with(self, asked):
        """The states of the shifts that the scheduler's page shows with a request for time off."""
        pieces = pieces_to_settle(asked, database_now())
        return [piece.state for piece in pieces if piece.unit_id == asked.unit_id]

    def roster(self):
        shifts = self.unit.shifts.standing().order_by("starts_at", "holder__name")
        return [f"{shift.holder or 'Vacant'}: {describe(self.unit, shift)}" for shift in shifts]

    def url(self, path):
        return f"/units/{self.unit.pk}/{path}"

    def status(self, posting):
        return Posting.with_trades.get(pk=posting.pk).status

    def texts(self, person):
        """What has reached the person's phone since the test last looked."""
        self.work()
        phone = getattr(person, "phone", person)
        new = [sms for sms in self.twilio.sent if sms.to == phone and sms.sid not in self._read]
        self._read.update(sms.sid for sms in new)
        return [sms.body for sms in new]

    def text(self, person):
        [body] = self.texts(person)
        return body

    def clear_texts(self):
        self.work()
        self._read.update(sms.sid for sms in self.twilio.sent)


def times(hours):
    return [time.fromisoformat(part) for part in hours.split("-")]


class Browser(Client):
    def read(self, path):
        response = self.get(path, follow=True)
        assert response.status_code == 200, response.status_code
        return words(response)

    def tap(self, path, data=None, **options):
        return words(self.post(path, data or {}, follow=True, **options))

    def form(self, path, action=None):
        """The hidden fields of the page's form with this action, as a browser would send them."""
        return forms_on(self.get(path, follow=True).text)[action or ""]


class Program(Client):
    def read(self, path, **query):
        response = self.get(path, query)
        assert response.status_code == 200, response.text
        return response.json()

    def send(self, path, body=None, method="POST", content_type="application/json"):
        return self.generic(method, path, json.dumps(body) if body else "", content_type)


def words(response):
    """The text that a reader sees on the page. A need's buttons are hidden until it is changed."""
    text = " ".join(unescape(TAG.sub("", response.text)).split())
    return re.sub(r" Change the need − Need \d+ \+", "", text)


def forms_on(html):
    page = _Forms()
    page.feed(html)
    return page.forms


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self._form = {}, None

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self._form = {}
            self.forms.setdefault(attributes.get("action", ""), self._form)
        elif tag == "input" and attributes.get("type") == "hidden":
            self._form.setdefault(attributes["name"], []).append(attributes.get("value", ""))
