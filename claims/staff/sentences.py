"""An event's sentence, made from its data each time that it is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from claims.staff.events import Kind
from claims.staff.formats.local_time import Clockface, Span, name_dates


@dataclass(frozen=True)
class Story:
    """An event, with names in place of ids. A name is empty where there is nobody."""

    clock: Clockface
    by: str
    person: str
    giver: str
    taker: str
    span: Span | None
    facts: Mapping[str, Any]

    def __getitem__(self, fact: str) -> Any:
        return self.facts[fact]

    @property
    def hours(self) -> str:
        return self.clock.dated_span(*self.span) if self.span else ""

    def hours_in(self, stored: list[str]) -> str:
        return self.clock.dated_span(*Span.read(stored))

    @property
    def dates(self) -> str:
        return name_dates(date.fromisoformat(self["first"]), date.fromisoformat(self["last"]))

    @property
    def whose(self) -> str:
        return f"{self.giver}'s" if self.giver else "the vacancy"

    @property
    def fields(self) -> str:
        return ", ".join(self["fields"]).replace("_", " ")


class Listed(NamedTuple):
    """A shift, as a roster speaks of it."""

    holder: str
    span: Span
    role: str

    def say(self, clock: Clockface) -> str:
        return f"{self.holder or f'a vacancy ({self.role})'} on {clock.dated_span(*self.span)}"


def sentence_for(kind: Kind, story: Story) -> str:
    corrects = ["This corrects the record."] if story.facts.get("corrects") else []
    return " ".join([SENTENCES[kind](story), *_the_rest(story), *corrects])


def roster_edit(before: Listed | None, after: Listed | None, clock: Clockface) -> str:
    if before and after and before[:2] == after[:2]:
        return f"{before.say(clock)} has its role changed to {after.role}"
    says = " becomes ".join(one.say(clock) for one in (before, after) if one)
    if before and after and after.holder and before.role != after.role:
        return f"{says}, as {after.role} in place of {before.role}"
    return says


def roster_totals(totals: Mapping[str, Any]) -> str:
    holds = [_some(totals["people"], "person", "people"), _some(totals["shifts"], "shift")]
    holds += [_some(totals["leave"], "leave day")] if totals["leave"] else []
    does = ", ".join(f"{totals[kind]} {kind}" for kind in ("added", "changed", "removed"))
    return f"{', '.join(holds)}, {totals['first']} to {totals['last']}: {does}."


def _some(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def _the_rest(story: Story) -> list[str]:
    """What a move of part of a shift left where it was."""
    stays = f"{story.giver}'s" if story.giver else "vacant"
    says = []
    for piece in story.facts.get("rest", ()):
        says.append(f"The rest, {story.hours_in(piece['hours'])}, stays {stays}.")
        if piece["on_offer"]:
            says.append(f"{story.hours_in(piece['on_offer'])} is still on offer.")
    return says


def _posted(e: Story) -> str:
    what = f"{e.hours} ({e['role']})"
    if not e.giver:
        return f"{e.by} posted a vacancy: {what}."
    if e["for_trade"]:
        return f"{e.by} offered {what} for trade."
    return f"{e.by} posted {what}{f' for {e.giver}' if e['on_behalf'] else ''}."


def _undone(e: Story) -> str:
    whose = f"{e.taker}'s" if e.taker else "vacant"
    return f"{e.giver} gave back {e.hours}. It is {whose} again, and open."


def _expired(e: Story) -> str:
    outcome = f"It stays {e.giver}'s." if e.giver else "It went unfilled."
    return f"Nobody took {e.hours}. {outcome}"


def _trade_offer(e: Story) -> str:
    """The giver is its proposer, and the taker the colleague who was asked."""
    mine, theirs = e.hours, e.hours_in(e["in_return"])
    if e["verb"] == "declined":
        return f"{e.by} declined a trade of {e.giver}'s {mine} for {theirs}."
    return f"{e.by} {e['verb']} a trade of {mine} for {e.taker}'s {theirs}."


def _republished(e: Story) -> str:
    before, after = e.span and Listed(e.giver, e.span, e["role"]), None
    if not e.facts.get("cancelled") and e.span:
        span = Span.read(e["new_hours"]) if "new_hours" in e.facts else e.span
        after = Listed(e.taker, span, e.facts.get("new_role", e["role"]))
    verb = "changed" if after else "removed"
    return f"{e.by} {verb} it with a new roster: {roster_edit(before, after, e.clock)}."


def _qualified(e: Story) -> str:
    until = f", valid through {e['last_day']}" if e["last_day"] else ""
    how = " as a licence" if e.facts.get("is_licence") else ""
    return f"{e.by} recorded that {e.person} holds {e['name']}{how}{until}."


def _text(e: Story) -> str:
    return f"a text to {e['to']} ({e['text']})"


SENTENCES: dict[Kind, Callable[[Story], str]] = {
    Kind.ASSIGNED: lambda e: f"{e.by} put {e.taker} on {e.hours}{e.giver and f', from {e.giver}'}.",
    Kind.CANCELLED: lambda e: f"{e.by} cancelled {e.whose} {e.hours}.",
    Kind.CLAIMED: lambda e: (
        f"{e.taker} took {e.hours}{f' from {e.giver}' if e.giver else ', a vacancy'}."
    ),
    Kind.FLOATED_OUT: lambda e: f"{e.by} floated {e.giver} to {e['unit']} for {e.hours}.",
    Kind.FLOATED_IN: lambda e: f"{e.by} floated {e.taker} from {e['unit']} for {e.hours}.",
    Kind.FLOAT_OFF: lambda e: f"{e.by} sent {e.giver} back to {e['unit']} for {e.hours}.",
    Kind.FLOATED_BACK: lambda e: f"{e.by} brought {e.taker} back from {e['unit']} for {e.hours}.",
    Kind.SENT_HOME: lambda e: (
        f"{e.by} took {e.giver} off {e.hours} for low census"
        f"{', on standby' if e.facts.get('standby') else ''}."
    ),
    Kind.CALLED_BACK: lambda e: f"{e.by} called {e.taker} back for {e.hours}.",
    Kind.STANDBY_ENDED: lambda e: f"{e.by} let {e.person} off standby for {e.hours}.",
    Kind.INCENTIVE: lambda e: f"{e.by} put an incentive on {e.hours}: {e['incentive']}.",
    Kind.WIDENED: lambda e: f"{e.by} offered {e.hours} beyond the unit.",
    Kind.GRANTED: lambda e: f"{e.by} set {e.person}'s hospital-wide access to {e['level']}.",
    Kind.COPIED: lambda e: f"{e.by} copied the rules, needs and codes of {e['unit']}.",
    Kind.REJOINED: lambda e: f"{e.hours} is one shift again.",
    Kind.RESTORED: lambda e: f"{e.by} gave {e.hours} back to {e.taker}.",
    Kind.UNENTERED: lambda e: f"{e.by} put {e.hours} back on the list to enter.",
    Kind.REMOVED: lambda e: f"{e.by} removed {e.hours}, as entered by mistake.",
    Kind.REPUBLISHED: _republished,
    Kind.ROLE_CORRECTED: lambda e: (
        f"{e.by} corrected the role of {e.hours} from {e['role']} to {e['new_role']}."
    ),
    Kind.RETIMED: lambda e: f"{e.by} moved {e.whose} {e.hours} to {e.hours_in(e['new_hours'])}.",
    Kind.SHIFT_ADDED: lambda e: f"{e.by} gave {e.taker} {e.hours}.",
    Kind.TRADED: lambda e: (
        f"{e.giver} traded {e.hours} for {e.taker}'s {e.hours_in(e['in_return'])}."
    ),
    Kind.TRADE_RECORDED: lambda e: (
        f"{e.by} recorded a trade of {e.giver}'s {e.hours} "
        f"for {e.taker}'s {e.hours_in(e['in_return'])}."
    ),
    Kind.UNDONE: _undone,
    Kind.VACATED: lambda e: f"{e.by} took {e.giver} off {e.hours}.",
    Kind.APPROVED: lambda e: f"{e.by} approved {e.taker}'s claim on {e.hours}.",
    Kind.DENIED: lambda e: f"{e.by} denied {e.taker}'s claim on {e.hours}.",
    Kind.EXPIRED: _expired,
    Kind.LAPSED: lambda e: f"Nobody decided on {e.taker}'s claim on {e.hours}.",
    Kind.PENDING: lambda e: f"{e.taker} asked for {e.hours}. It needs approval.",
    Kind.POSTED: _posted,
    Kind.RETRACTED: lambda e: f"{e.taker} took back the claim on {e.hours}.",
    Kind.TRADE_OFF: _trade_offer,
    Kind.TRADE_PROPOSED: _trade_offer,
    Kind.WITHDRAWN: lambda e: f"{e.by} withdrew the posting of {e.hours}.",
    Kind.DAYS_OFF_ASKED: lambda e: f"{e.by} asked for {e.dates} off.",
    Kind.DAYS_OFF_WITHDRAWN: lambda e: f"{e.by} withdrew the request for {e.dates} off.",
    Kind.DAYS_OFF_APPROVED: lambda e: f"{e.by} approved {e.dates} off for {e.person}.",
    Kind.DAYS_OFF_DECLINED: lambda e: f"{e.by} declined {e.dates} off for {e.person}.",
    Kind.ENTERED: lambda e: f"{e.by} entered {e.hours} in the official schedule.",
    Kind.LEAVE: lambda e: f"{e.by} recorded leave for {e.person}, {e['first']} to {e['last']}.",
    Kind.LEAVE_REMOVED: lambda e: (
        f"{e.by} removed leave for {e.person}, {e['first']} to {e['last']}."
    ),
    Kind.ROSTER_IMPORTED: lambda e: f"{e.by} published a roster of {roster_totals(e.facts)}",
    Kind.SHIFT_REQUIRES: lambda e: (
        f"{e.by} set {e.hours} to need {', '.join(e['names']) or 'no qualification'}."
    ),
    Kind.INVITED: lambda e: f"{e.by} invited {e.person}.",
    Kind.LET_BACK_IN: lambda e: f"{e.by} ended {e.person}'s lock-out.",
    Kind.LOCKED_OUT: lambda e: f"{e.by} locked {e.person} out.",
    Kind.LINK_ISSUED: lambda e: f"{e.by} made a sign-in link for {e.person}.",
    Kind.RECOVERY_CODE: lambda e: f"{e.by} made a new recovery code.",
    Kind.MEMBER_ADDED: lambda e: f"{e.by} added {e.person} ({e['role']}).",
    Kind.MEMBER_CHANGED: lambda e: f"{e.by} changed {e.person}'s {e.fields}.",
    Kind.MEMBER_LEFT: lambda e: f"{e.by} recorded that {e.person} has left {e['unit']}.",
    Kind.MEMBER_RETURNED: lambda e: f"{e.by} put {e.person} back on the staff.",
    Kind.OVERTIME_PLAN: lambda e: (
        f"{e.by} set {e.person}'s overtime to count by "
        f"{'8/80' if e['on_8_80'] else 'the workweek'}."
    ),
    Kind.PEOPLE_MERGED: lambda e: f"{e.by} merged a second record, “{e['name']}”, into {e.person}.",
    Kind.QUALIFIED: _qualified,
    Kind.UNQUALIFIED: lambda e: f"{e.by} removed {e['name']} from {e.person}.",
    Kind.TEXT_FOLLOWED_UP: lambda e: f"{e.by} dealt with {_text(e)}.",
    Kind.TEXT_RESENT: lambda e: f"{e.by} resent {_text(e)}.",
    Kind.NEED_REMOVED: lambda e: f"{e.by} removed a need for {e['who']}.",
    Kind.NEEDS_CHANGED: lambda e: f"{e.by} set how many {e['who']} the unit needs.",
    Kind.ROLE_CHANGED: lambda e: f"{e.by} changed the rules for the {e['role']} role.",
    Kind.RULES_CHANGED: lambda e: f"{e.by} changed the rules: {e.fields}.",
    Kind.UNIT_ADDED: lambda e: f"{e.by} created {e['unit']}.",
    Kind.UNIT_CHANGED: lambda e: f"{e.by} changed the unit's settings: {e.fields}.",
}
