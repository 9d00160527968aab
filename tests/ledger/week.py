"""Three nurses, a charge nurse, and a week with a few shifts in it."""

import re
from collections import Counter
from random import Random

from django.contrib.messages import SUCCESS, get_messages

from claims.staff.models import Person
from claims.time_off.actions import set_days_off_requests
from tests.ledger.ledger import Ledger
from tests.ledger.reading import (
    DAY,
    SPAN,
    as_part,
    between,
    every_minute,
    moment,
    rows_of,
    span,
    spans,
)

ROSTER = """
    Name,2027-03-02,2027-03-03,2027-03-05,2027-03-06
    Maria Lopez,7a-7p,,,7a-7p
    Denise Carter,,7p-7:30a,,
    Linh Nguyễn,,,7a-7p,
"""
ROSTERED = {
    "Tue 7a-7p": "Maria Lopez",
    "Wed 7p-7:30a": "Denise Carter",
    "Fri 7a-7p": "Linh Nguyễn",
    "Sat 7a-7p": "Maria Lopez",
}
SCHEDULER, SUPERVISOR = "Pat Okafor", "Sam Super"
SPARE = ["Mon 1p-9p", "Wed 7a-1p", "Thu 1p-9p"]
# However a shift is retimed, it stays this near to its first hours, and so meets no other.
LEEWAY = 120
OVERTIME_AFTER_HOURS = 24
BID_MINUTES = 3

LOSES = (
    "(?:took you off|canceled your|took your|works your|moved your|You are not working) {}"
    "|Your claim on {} [^.]*\\. You are not working that"
)
GAINS = "(?:You work|put you on|You now work) {}|gave back {}\\. It is your shift again"


class Week:
    def __init__(self, floor, seed):
        self.floor, self.random, self.happened = floor, Random(seed), Counter()
        self.ledger = Ledger(now=9 * 60)
        self.nurses = {nurse.name: nurse for nurse in (floor.maria, floor.denise, floor.linh)}
        self.phones = {name: floor.browser(nurse) for name, nurse in self.nurses.items()}
        self.charge, self.gone = floor.browser(floor.grace), set()
        self.members = {name: floor.member(nurse).pk for name, nurse in self.nurses.items()}
        self.spare = [span(words) for words in SPARE]
        self.typed_in, self.sick_calls, self.on_screen = {}, [], {}
        self.in_trades, self.on_leaving, self.went_away = set(), {}, {}
        self.unsure_of_leave = set()  # a sick call adds a day, and its reversal may remove it
        self.drawing = Random(seed)  # apart, so that a seed has one story however much is read
        self.windows = [
            range(minutes.start - LEEWAY, minutes.stop + LEEWAY)
            for minutes in map(span, [*ROSTERED, *SPARE])
        ]
        floor.rules(overtime="review", overtime_after_hours=OVERTIME_AFTER_HOURS)
        floor.choose(floor.denise, wants_offers=True)
        floor.publish(ROSTER)
        set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)
        self.managers = {
            SCHEDULER: floor.browser(floor.pat),
            SUPERVISOR: floor.browser(floor.supervisor()),
        }
        self.answers, self.amount = [], 0
        floor.fill(order="seniority")
        floor.fill(bid_minutes=BID_MINUTES * (seed % 2), incentives=True, low_census=True)
        for year, nurse in enumerate(self.nurses.values(), 2001):
            floor.employ(nurse, f"{year}-01-01")
        floor.clear_texts()
        for hours, name in ROSTERED.items():
            self.ledger.list_shift(name, span(hours))
        self.believes = {name: self.ledger.minutes_of(name) for name in self.nurses}
        self.heard = {name: [] for name in self.nurses}
        self._texts_read = len(floor.twilio.messages)
        self.export()

    @property
    def present(self):
        return [name for name in self.nurses if name not in self.gone]

    def window_of(self, minute):
        return next(window for window in self.windows if minute in window)

    def workday_of(self, minute):
        return (self.window_of(minute).start + LEEWAY) // DAY

    def has_floated(self, name, minutes):
        """This ledger follows one unit. The workday ledger has what happens to floats."""
        return any(who == name and minute in minutes for minute, who in self.ledger.floated)

    def sign_in(self, name):
        self.nurses[name] = Person.objects.get(pk=self.nurses[name].pk)
        self.phones[name] = self.floor.browser(self.nurses[name])

    def browser_of(self, who):
        """`who` is a nurse's name, a manager's, or None for the charge nurse."""
        return (self.phones | self.managers).get(who, self.charge)

    def get(self, who, path, **options):
        response = self.browser_of(who).get(path, follow=True, **options)
        assert response.status_code == 200
        return response.text

    def send(self, who, path, form):
        """Return the message that a tap shows, if it succeeded."""
        browser = self.browser_of(who)
        response = browser.post(path, form)
        assert response.status_code in {200, 302}, (path, response.status_code)
        browser.cookies.pop("messages", None)
        told = get_messages(response.wsgi_request)
        return "".join(notice.message for notice in told if notice.level == SUCCESS)

    def text(self, name, body):
        """Return the answer that the nurse gets."""
        before = len(self.heard[name])
        self.floor.reply(self.nurses[name], body)
        self.hear()
        return " ".join(self.heard[name][before:])

    def export(self):
        rows = rows_of(self.get(None, self.floor.url("roster.csv")))
        self.shifts = [(pk, name, between(*times)) for pk, name, _, *times, _ in rows]

    def wait_until(self, minute):
        """A minute at a time while any bidding may close."""
        first = self.ledger.now + 1
        closes = range(first, first + BID_MINUTES) if any(self.ledger.hands.values()) else ()
        for at in [*(close for close in closes if close < minute), minute]:
            self.floor.wait_until(moment(at))
            self.ledger.wait_until(at)
            self._note_awards()

    def _note_awards(self):
        before = {name: len(heard) for name, heard in self.heard.items()}
        self.hear()
        for name in self.nurses:
            for says in self.heard[name][before[name] :]:
                for minutes in spans(
                    says, "(?:Confirmed. You work|your claim on) {} (?:\\(|needs)"
                ):
                    assert name in self.ledger.hands.pop(minutes)
                    self.ledger.claim(name, minutes, waits="needs the" in says, by_bid=True)

    def hear(self):
        """Each nurse believes what their texts last said of each minute."""
        self.floor.work()
        names = {nurse.phone: name for name, nurse in self.nurses.items()}
        texts = self.floor.twilio.messages[self._texts_read :]
        self._texts_read += len(texts)
        for name, says in [(names[sms.to], sms.body) for sms in texts if sms.to in names]:
            self.heard[name].append(says)
            self.believes[name] -= every_minute(_named(LOSES, says))
            self.believes[name] |= every_minute(_named(GAINS, says))
            for lost in re.findall(r"is approved\. You are not working [^.]*", says):
                self.believes[name] -= every_minute(spans(lost))
            if re.search(r"You are off all \d+|still work \d+ others", says):
                self.believes[name] = self.ledger.all_minutes_of(name)  # they follow its link
            for offer in spans(says, "(?:open RN shift|RN shift) {}"):
                assert self.wish_about(name, offer) != "cannot", says
            for kept in re.findall(r"(?:You still work|Your schedule changed)[^$]*", says):
                self.believes[name] |= every_minute(spans(kept))

    def wish_about(self, name, minutes):
        middle, day = (minutes.start + minutes.stop) / 2, self.workday_of(minutes.start)
        is_night = (minutes.stop - 1) // DAY > day or not 7 * 60 <= middle % DAY < 20 * 60
        if is_night and middle - day * DAY < 7 * 60:
            day -= 1
        return self.ledger.wishes.get((name, day, "nights" if is_night else "days"))

    def some_of(self, minutes):
        """All of it, or its first or last hours. With the value by which a form names that."""
        hours = len(minutes) // 60 - 1
        if hours < 1 or self.random.random() < 0.35:
            return minutes, ""
        length = 60 * self.random.randint(1, hours)
        part = self.random.choice([minutes[:length], minutes[-length:]])
        return part, as_part(part)


def _named(pattern, text):
    found = re.findall(pattern.replace("{}", f"({SPAN})"), text)
    return [span("".join(groups)) for groups in found]
