"""Who works each minute, and what is afoot with it, kept by hand. It imports nothing of ours.

A minute is a whole number, and some hours are a range of them. No two shifts here share a minute,
so a minute names its shift.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

VACANT = ""
OPEN, ASKED_FOR, COVERED, EXPIRED = "open", "asked for", "covered", "expired"
NOTHING = range(0)


@dataclass(eq=False)
class Offer:
    """One posting, under however many numbers."""

    fate: dict[int, str]  # by minute; those that were withdrawn are gone
    for_trade: bool = False
    is_private: bool = False  # it only carries trades
    began_vacant: bool = False  # it was changed under way, so its share is a matter of taste


@dataclass(eq=False)
class Trade:
    proposer: str
    mine: range
    asked: str
    theirs: range
    offer: Offer
    outcome: str = "proposed"


@dataclass(eq=False)
class Claim:
    taker: str
    giver: str
    minutes: range
    offer: Offer
    made_at: int
    in_return: range = NOTHING
    trade: Trade | None = None
    by_bid: bool = False  # then the time to undo runs from when the taker wakes

    @property
    def lapses_at(self):
        starts = [
            side.start for side in (self.minutes, self.in_return) if side.start > self.made_at
        ]
        return min([*starts, self.minutes.stop])


def meet(minutes, other):
    return max(minutes.start, other.start) < min(minutes.stop, other.stop)


def runs(by_minute):
    """Each stretch of touching minutes that have one value, with that value."""
    found = []
    for (_, value), run in groupby(
        enumerate(sorted(by_minute)), lambda pair: (pair[1] - pair[0], by_minute[pair[1]])
    ):
        (_, first), *rest = run
        found.append((range(first, first + 1 + len(rest)), value))
    return found


@dataclass
class Ledger:
    now: int
    works: dict[int, str] = field(default_factory=dict)
    official: dict[int, str] = field(default_factory=dict)
    rostered: dict[int, str] = field(default_factory=dict)
    offered: dict[int, Offer] = field(default_factory=dict)
    offers: list[Offer] = field(default_factory=list)
    requests: list[Claim] = field(default_factory=list)
    undoable: list[Claim] = field(default_factory=list)
    trades: list[Trade] = field(default_factory=list)
    wishes: dict[tuple[str, int, str], str] = field(default_factory=dict)  # by name, day and half
    leave: set[tuple[str, int]] = field(default_factory=set)  # a name and a day; Monday is 0
    hands: dict[range, set[str]] = field(default_factory=dict)
    away: list[tuple[str, range, bool]] = field(default_factory=list)  # and whether as a float
    worked_elsewhere: set[tuple[int, str]] = field(default_factory=set)  # on floats that ended
    asked_off: list[tuple[str, range]] = field(default_factory=list)  # in the order made

    # Questions

    def ahead(self, minutes):
        return range(max(minutes.start, self.now), minutes.stop)

    def minutes_of(self, name):
        return {minute for minute, who in self.works.items() if who == name}

    @property
    def floated(self):
        """As (minute, name)."""
        still = {(m, who) for who, hours, floats in self.away if floats for m in hours}
        return still | self.worked_elsewhere

    def all_minutes_of(self, name):
        """On this unit, and floated from it."""
        return self.minutes_of(name) | {minute for minute, who in self.floated if who == name}

    @property
    def proposed(self):
        return [trade for trade in self.trades if trade.outcome == "proposed"]

    @property
    def posted(self):
        """What the floor sees on offer."""
        return {m for m, offer in self.offered.items() if m >= self.now and not offer.is_private}

    @property
    def asked_for(self):
        return {
            minute for request in self.requests for minute in [*request.minutes, *request.in_return]
        }

    @property
    def in_trades(self):
        sides = [side for trade in self.proposed for side in (trade.mine, trade.theirs)]
        sides += [
            side
            for request in self.requests
            if request.trade
            for side in (request.minutes, request.in_return)
        ]
        wanted = {minute for minute, offer in self.offered.items() if offer.for_trade}
        return wanted.union(*sides)

    def asked_by(self, name):
        takes = {m for request in self.requests if request.taker == name for m in request.minutes}
        return takes | {
            m for request in self.requests if request.giver == name for m in request.in_return
        }

    def to_enter(self):
        """What to remove and what to add, as (minute, name)."""
        official, works = (
            {pair for pair in schedule.items() if pair[1]}
            for schedule in (self.official, self.works)
        )
        return official - works, works - official

    def added_overtime(self, *, after):
        """In minutes. Every shift is in one week, and a float changes nobody's hours."""
        names = {*self.works.values(), *(name for _, name in self.floated)} - {VACANT}
        then = Counter(self.rostered.values())
        return sum(
            max(len(self.all_minutes_of(name)) - max(then[name], after), 0) for name in names
        )

    def shares_covered(self):
        """Of the offers that are settled. None if that cannot be said."""
        posted = [offer for offer in self.offers if not offer.is_private]
        if any(offer.began_vacant for offer in posted):
            return None
        fates = [Counter(offer.fate.values()) for offer in posted]
        settled = [fate for fate in fates if fate and not fate[OPEN] + fate[ASKED_FOR]]
        return [fate[COVERED] / fate.total() for fate in settled]

    # What happens

    def list_shift(self, name, minutes, *, official=True, rostered=True):
        for record, has_it in [
            (self.works, 1),
            (self.official, official),
            (self.rostered, rostered),
        ]:
            if has_it:
                record.update(dict.fromkeys(minutes, name))

    def wish(self, name, day, wish, halves):
        self.wishes |= {(name, day, half): wish for half in halves}

    def post(self, minutes, **terms):
        assert not set(minutes) & self.offered.keys()
        self.offers.append(offer := Offer({}, **terms))
        self._open(offer, minutes)
        return offer

    def withdraw(self, offer, minutes):
        self._end_requests(
            lambda request: request.offer is offer and meet(request.minutes, minutes)
        )
        self._close([minute for minute in minutes if self.offered.get(minute) is offer], None)

    def claim(self, taker, minutes, *, waits, in_return=NOTHING, trade=None, by_bid=False):
        [offer] = {self.offered[minute] for minute in minutes}
        claim = Claim(taker, self.works[minutes[0]], minutes, offer, self.now, in_return, trade)
        claim.by_bid = by_bid
        if trade:
            trade.outcome = "Waiting for approval"
        self._close(minutes, ASKED_FOR)
        if waits:
            self.requests.append(claim)
            self._end_trades_on(minutes, in_return)
        else:
            self._hand_over(claim)

    def approve(self, claim):
        self.requests.remove(claim)
        self._hand_over(claim)

    def end_request(self, claim):
        self.requests.remove(claim)
        if claim.trade:
            claim.trade.outcome = "Not traded"
        if self.now >= (claim.minutes.start if claim.giver else claim.minutes.stop):
            claim.offer.fate.update(dict.fromkeys(claim.minutes, EXPIRED))
        else:
            self._open(claim.offer, claim.minutes)
            self._drop_idle_carriers()

    def undo(self, claim):
        if claim in self.requests:
            self.end_request(claim)
            return
        assert claim in self.undoable
        assert self.now < claim.minutes.start
        assert self.now < claim.made_at + 10 or claim.by_bid
        self.move(claim.minutes, claim.giver)
        self._open(claim.offer, claim.minutes)

    def propose(self, mine, theirs):
        wanted = self.offered.get(theirs[0])
        if not (wanted and wanted.for_trade and not wanted.is_private):
            wanted = self.offered.get(mine[0]) or self.post(mine, for_trade=True, is_private=True)
        self.trades.append(Trade(self.works[mine[0]], mine, self.works[theirs[0]], theirs, wanted))

    def accept(self, trade, *, waits):
        assert trade.outcome == "proposed"
        won, given = trade.mine, trade.theirs
        if self.offered.get(won[0]) is not trade.offer:
            won, given = given, won
        self.claim(self.works[given[0]], won, waits=waits, in_return=given, trade=trade)

    def decline(self, trade):
        assert trade.outcome == "proposed"
        trade.outcome = "Not traded"
        self._drop_idle_carriers()

    def move(self, minutes, to, *, fills=False):
        """To a name, to VACANT, or with None off the roster. Returns the offers that this ends."""
        self._end_requests(
            lambda request: meet(request.minutes, minutes) or meet(request.in_return, minutes)
        )
        self.undoable = [claim for claim in self.undoable if not meet(claim.minutes, minutes)]
        ended = {self.offered[minute] for minute in minutes if minute in self.offered}
        was_offered = {
            minute: offer
            for minute, offer in self.offered.items()
            if offer in ended and (offer.for_trade or minute in minutes) and not offer.is_private
        }
        self._close(minutes, COVERED if fills else None)
        self._end_trades_on(minutes)
        for minute in minutes:
            del self.works[minute]
        if to is not None:
            self.works.update(dict.fromkeys(minutes, to))
        return was_offered

    def put_back(self, name, minutes, was_offered):
        """An undo gives a nurse hours back, and reopens what was on offer of them."""
        if minutes[0] in self.works:
            self.move(minutes, name)
        self.works.update(dict.fromkeys(minutes, name))
        for hours, offer in runs(was_offered):
            back = range(max(hours.start, minutes.start), min(hours.stop, minutes.stop))
            if back and self.now < back.start and (back == hours or not offer.for_trade):
                self._open(offer, back)

    def exchange(self, side, other, *, fills=False):
        first, second = self.works[side[0]], self.works[other[0]]
        self.move(side, second, fills=fills)
        self.move(other, first, fills=fills)

    def vacate(self, minutes):
        was_offered = self.move(minutes, VACANT)
        if self.now < minutes.stop:
            self.post(minutes)
        return was_offered

    def retime(self, old, new):
        self._end_requests(
            lambda request: meet(request.minutes, old) or meet(request.in_return, old)
        )
        holder, was_offered = self.works[old[0]], self.move(old, None)
        self.works.update(dict.fromkeys(new, holder))
        for hours, offer in runs(was_offered):  # An end that was the shift's end follows it.
            part = range(
                new.start if hours.start == old.start else max(hours.start, new.start),
                new.stop if hours.stop == old.stop else min(hours.stop, new.stop),
            )
            lengths = [len(part), part.start - new.start or 60, new.stop - part.stop or 60]
            if min(lengths) >= 60 and self.now < (part.start if holder else part.stop):
                self._open(offer, part)

    def wait_until(self, moment):
        while due := [request for request in self.requests if request.lapses_at <= moment]:
            first = min(due, key=lambda request: request.lapses_at)
            self._expire(first.lapses_at)
            self.end_request(first)
        self._expire(moment)

    def _expire(self, now):
        self.now = now
        for trade in self.proposed:
            if min(trade.mine.start, trade.theirs.start) <= now:
                self.decline(trade)
        for minutes, (_, holder) in runs({m: (o, self.works[m]) for m, o in self.offered.items()}):
            if now >= (minutes.start if holder else minutes.stop):
                self._close(minutes, EXPIRED)

    def _hand_over(self, claim):
        claim.offer.fate.update(dict.fromkeys(claim.minutes, COVERED))
        claim.offer.began_vacant |= claim.minutes.start < self.now
        claim.minutes, claim.made_at = self.ahead(claim.minutes), self.now
        if claim.trade:
            claim.trade.outcome = "Traded"
            self.exchange(claim.minutes, claim.in_return)
        else:
            self.move(claim.minutes, claim.taker)
            self.undoable.append(claim)

    def _open(self, offer, minutes):
        offer.fate.update(dict.fromkeys(minutes, OPEN))
        self.offered.update(dict.fromkeys(minutes, offer))

    def _close(self, minutes, fate):
        for offer in {self.offered[minute] for minute in minutes if minute in self.offered}:
            its_own = {minute for minute, current in self.offered.items() if current is offer}
            # An offer of a trade is all or nothing.
            closing = its_own if offer.for_trade else its_own.intersection(minutes)
            if fate != EXPIRED and min(its_own) < self.now:
                offer.began_vacant = True
                if self.now in closing:
                    closing |= {minute for minute in its_own if minute < self.now}
            for minute in closing:
                del self.offered[minute], offer.fate[minute]
            offer.fate.update(dict.fromkeys(closing if fate else (), fate))
            for trade in self.proposed:
                if trade.offer is offer and closing & {*trade.mine, *trade.theirs}:
                    trade.outcome = "Not traded"

    def _end_requests(self, which):
        for request in [claim for claim in self.requests if which(claim)]:
            self.end_request(request)

    def _end_trades_on(self, *spans):
        for trade in self.proposed:
            if any(meet(trade.mine, side) or meet(trade.theirs, side) for side in spans):
                trade.outcome = "Not traded"
        self._drop_idle_carriers()

    def _drop_idle_carriers(self):
        in_use = {trade.offer for trade in self.proposed}
        idle = [m for m, offer in self.offered.items() if offer.is_private and offer not in in_use]
        self._close(idle, None)
