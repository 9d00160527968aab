"""Random taps and replies, each checked against a ledger that shares no code with the product."""

import csv
import os
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from random import Random
from zoneinfo import ZoneInfo

import pytest
from icalendar import Calendar

from tests.support import promises
from tests.support.floor import MON, forms_on, words
from tests.web.ledger import HOUR, VACANT, Ledger, hours_in

STEPS = 40
SEEDS = range(int(os.environ.get("LEDGER_SEEDS", "2")))
ZONE = ZoneInfo("America/New_York")
DAYS = [MON + timedelta(days=ahead) for ahead in range(1, 5)]
SPAN = r"\w{3} Mar (\d+) (?:[A-Z]\w\w )?(\d+)([ap]) ?[–-] ?(\d+)([ap])"


def read_hours(found):
    day, start, start_half, end, end_half = found
    first, last = (
        datetime(2027, 3, int(day), int(hour) % 12 + 12 * (half == "p"), tzinfo=ZONE)
        for hour, half in [(start, start_half), (end, end_half)]
    )
    return hours_in(first, last)


def hours_named(pattern, text):
    return [hour for found in re.findall(pattern, text) for hour in read_hours(found)]


def hours_on_card(html):
    dated = re.search(f'(?:<strong>|Claim<span class="sr-only"> ){SPAN}', html)
    return read_hours(dated.groups()) if dated else []


def hours_between(start, end):
    return hours_in(datetime.fromisoformat(start), datetime.fromisoformat(end))


def as_part(hours):
    return f"{hours[0].timestamp():.0f}-{(hours[-1] + HOUR).timestamp():.0f}"


class Night:
    """Each action reads a page, and returns a tap that may be sent now, later, or twice."""

    def __init__(self, floor, seed):
        self.floor, self.random, self.ledger = floor, Random(seed), Ledger()
        self.nurses = {one.name: one for one in (floor.maria, floor.denise, floor.linh)}
        self.phones = {name: floor.browser(one) for name, one in self.nurses.items()}
        self.charge, self.now = floor.browser(floor.grace), floor.at(MON, "09:00")
        self.stale, self.claims, self.happened = [], [], Counter()
        self.heard = {name: [] for name in self.nurses}
        self.told = {name: set() for name in self.nurses}
        for day, name in zip(DAYS, [*self.nurses] * 2, strict=False):
            floor.shift(self.nurses[name], day)
            self.ledger.roster(name, floor.at(day, "07:00"), floor.at(day, "19:00"))

    def step(self):
        weights = {self.post: 4, self.claim: 6, self.undo: 3, self.withdraw: 1, self.decide: 3}
        weights |= {self.assign: 2, self.sick: 1, self.cancel: 0.3, self.tick: 1, self.wait: 0.6}
        [action] = self.random.choices(list(weights), list(weights.values()))
        if tap := action():
            self.stale.append((action.__name__, tap))
        for _ in range(self.random.choice([0, 1, 1, 1, 1, 2])):
            if self.stale:
                name, tap = self.stale[-1]
                self.happened[name] += bool(tap())
                if self.random.random() < 0.8:
                    self.stale.pop()

    # Choosing, from what the product shows

    def export(self):
        return list(csv.reader(self.charge.get(self.floor.url("roster.csv")).text.splitlines()))[1:]

    def a_shift(self):
        shifts = [(pk, name, hours_between(*times)) for pk, name, _, *times in self.export()]
        return self.random.choice([one for one in shifts if one[2][-1] >= self.now] or [None])

    def some_of(self, hours):
        cut = self.random.randrange(len(hours))
        part = self.random.choice([hours, hours[:cut], hours[cut:]]) or hours
        return part, "" if part == hours else as_part(part)

    def cards(self, name):
        html = self.phones[name].get("/").text
        found = re.findall(r'class="card (\w+)" id="posting-(\d+)"(.*?)</article>', html, re.S)
        return [(state, number, hours_on_card(body)) for state, number, body in found]

    def ahead(self, hours):
        return [hour for hour in hours if hour >= self.now]

    def sent(self, browser, path, form):
        """The words of the page's success message, if it has one."""
        page = browser.post(path, form, follow=True).text
        return "".join(re.findall(r'notice success" role="status">([^<]*)', page))

    # Actions

    def post(self):
        if not (shift := self.a_shift()):
            return None
        pk, name, hours = shift
        browser, path = self.phones.get(name, self.charge), f"/shifts/{pk}/options/"
        part, value = self.some_of(hours)
        form = browser.form(path) | {"part": value}
        return lambda: self.sent(browser, path, form) and not self.ledger.offered.update(part)

    def claim(self):
        name = self.random.choice(list(self.nurses))
        takeable = [one for one in self.cards(name) if one[0] == "takeable"]
        if not takeable:
            return None
        _, number, hours = self.random.choice(takeable)
        part, value = self.some_of(hours)
        by_text = not value and self.random.random() < 0.5

        def tap():
            if by_text:
                self.hear(name)
                self.floor.reply(self.nurses[name], f"TAKE {number}")
                says = " ".join(self.hear(name))
            else:
                says = self.sent(self.phones[name], f"/postings/{number}/claim/", {"part": value})
            won = re.search("Claimed|Confirmed", says)
            asked = re.search("not yours yet", says) and "is waiting for" not in says
            if won or asked:
                taken = self.ahead(part)
                assert set(taken) <= self.ledger.offered
                self.claims.append((name, number, taken, self.ledger.works[taken[0]]))
                self.ledger.ask(name, taken) if asked else self.ledger.move(taken, name)
            return won or asked

        return tap

    def undo(self):
        if not self.claims:
            return None
        name, *_ = self.claims[-1]
        hers = [one for one in self.cards(name) if one[0] in {"won", "waiting"}]
        return hers and self._undo(name, self.random.choice(hers)[1])

    def _undo(self, name, number):
        def tap():
            before = self.phones[name].get("/").text
            card = re.search(rf'id="posting-{number}".*?<strong>(.*?)<', before, re.S)
            if not self.sent(self.phones[name], f"/postings/{number}/undo/", {}):
                return False
            *_, hours, giver = next(
                one
                for one in reversed(self.claims)
                if one[0] == name and self._reads_as(one[2], card[1], before[: card.start()])
            )
            self.ledger.move(hours, giver)
            self.ledger.offered |= set(hours)
            return True

        return tap

    def _reads_as(self, hours, times, page_above):
        day = re.findall(r'<h2 class="day">(\w{3} Mar \d+)', page_above)[-1]
        return hours == hours_named(SPAN, f"{day} {times}")

    def withdraw(self):
        name = self.random.choice(list(self.nurses))
        page = self.phones[name].get("/mine/").text
        forms = [(path, form) for path, form in forms_on(page).items() if "withdraw" in path]
        if not forms:
            return None
        path, form = self.random.choice(forms)
        hours = hours_in(*(datetime.fromtimestamp(int(n), UTC) for n in form["part"][0].split("-")))
        return lambda: self.sent(self.phones[name], path, form) and not self.ledger.withdraw(hours)

    def decide(self):
        page = self.charge.get(self.floor.url("board/")).text
        cards = re.findall(r'id="request-(\d+)".*?<strong>(.*?)<', page, re.S)
        if not cards:
            return None
        (number, says), verb = self.random.choice(cards), self.random.choice(["approve", "deny"])

        def tap():
            path = self.floor.url(f"requests/{number}/{verb}/")
            if not self.sent(self.charge, path, {"reason": "-"}):
                return False
            [(name, hours)] = [
                one for one in self.ledger.requests if one[1] == hours_named(SPAN, says)
            ]
            self.ledger.end_requests_on(hours)
            if verb == "approve":
                self.ledger.move(self.ahead(hours), name)
            return True

        return tap

    def change(self, route, to, typed=None, *, in_part=False):
        if not (shift := self.a_shift()):
            return None
        pk, _, hours = shift
        path = f"/shifts/{pk}/{route}/"
        part, value = self.some_of(hours) if in_part else (hours, "")
        seen = self.charge.form(f"/shifts/{pk}/assign/")
        form = seen | {"part": value, "reason": "-"} | (typed or {})

        def tap():
            if done := self.sent(self.charge, path, form):
                self.ledger.move(self.ahead(part), to)
                self.ledger.offered |= set(self.ahead(part)) if to == VACANT else set()
                self.floor.unit.leave.all().delete()  # or she would soon be able to take nothing
            return done

        return tap

    def assign(self):
        name = self.random.choice(list(self.nurses))
        return self.change("assign", name, {"to": self.nurses[name].pk}, in_part=True)

    def sick(self):
        return self.change("sick", VACANT)

    def cancel(self):
        return self.change("cancel", None)

    def tick(self):
        page = self.charge.get(self.floor.url("to-enter/")).text
        cards = re.findall(r'<article class="card" .*?</article>', page, re.S)
        if not cards:
            return
        card = self.random.choice(cards)
        [(path, form)] = forms_on(card).items()
        self.charge.post(path, form)
        day = hours_named(SPAN, card)[0].date()
        for hour in hours_in(self.floor.at(day, "07:00"), self.floor.at(day, "19:00")):
            self.ledger.official[hour] = self.ledger.works.get(hour)
        self.happened["tick"] += 1

    def wait(self):
        """The ledger does not know when requests lapse, so none is left waiting."""
        if not self.ledger.requests:
            self.now += self.random.choice([1, 3, 12]) * HOUR
            self.floor.wait_until(self.now)
            self.happened["wait"] += 1

    # Checking

    def hear(self, name):
        """She believes what her texts last said of each hour."""
        texts = self.floor.texts(self.nurses[name])
        self.heard[name] += texts
        for text in texts:
            self.told[name] -= set(
                hours_named(f"(?:you off|cancelled your|took your) {SPAN}", text)
            )
            self.told[name] -= set(hours_named(f"not working {SPAN}", text))
            self.told[name] |= set(hours_named(f"(?:You work|put you on) {SPAN}", text))
        return texts

    def check(self):
        ledger = self.ledger
        rows = [(name, hours_between(*times)) for _, name, _, *times in self.export()]
        assert {hour: name for name, hours in rows for hour in hours} == ledger.works
        for (one, hours), (other, later) in pairwise(rows):
            assert one != other or hours[-1] + HOUR != later[0], "pieces rejoin"
        self.check_to_enter()
        name = self.random.choice(list(self.nurses))
        self.check_her_shifts(name)
        self.check_open(name)
        promises.check_promises()

    def check_to_enter(self):
        rows = list(csv.reader(self.charge.get(self.floor.url("to-enter.csv")).text.splitlines()))
        removed, added = (
            {
                (row[at], hour)
                for row in rows[1:]
                if row[at]
                for hour in hours_between(*row[at + 1 : at + 3])
            }
            for at in (2, 5)
        )
        assert (removed - added, added - removed) == self.ledger.to_enter()
        assert bool(rows[1:]) == any(self.ledger.to_enter())

    def check_her_shifts(self, name):
        hers, phone = self.ledger.hours_of(name), self.phones[name]
        feed = Calendar.from_ical(
            phone.get(f"/feed/{self.nurses[name].feed_token}/shifts.ics").text
        )
        confirmed = [one for one in feed.events if one["status"] == "CONFIRMED"]
        assert {hour for one in confirmed for hour in hours_in(one.start, one.end)} == hers
        listed = words(phone.get("/mine/")).replace(" · RN", "").partition("Coming up")[2]
        shown = hours_named(f"{SPAN} · ", listed.partition("Given away")[0])
        assert set(self.ahead(shown)) == set(self.ahead(hers))
        self.hear(name)
        assert set(self.ahead(self.told[name])) <= hers, "\n".join(self.heard[name])

    def check_open(self, name):
        """Of the days that have not begun, since the ledger does not know when postings expire."""

        def later(hours):
            return {hour for hour in hours if hour.astimezone(ZONE).date() > self.today}

        cards = self.cards(name)
        shown = [hours for state, _, hours in cards if state in {"takeable", "blocked"}]
        theirs = self.ledger.offered - self.ledger.hours_of(name)
        assert later(hour for hours in shown for hour in hours) == later(theirs)
        own = {hour for state, _, hours in cards if state == "her_own" for hour in hours}
        afoot = (self.ledger.offered | self.ledger.asked_for) & self.ledger.hours_of(name)
        assert later(own) >= later(afoot)

    @property
    def today(self):
        return self.now.astimezone(ZONE).date()


@pytest.mark.parametrize("seed", SEEDS)
def test_every_page_agrees_with_the_ledger_after_every_step(floor, seed):
    floor.rules(overtime="review", overtime_after_hours=20)
    night = Night(floor, seed)

    for _ in range(STEPS):
        night.step()
        night.check()

    assert night.happened["claim"] > 0
