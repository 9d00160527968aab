"""An event's sentence is built from its data each time the event is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from claims.staff.events import Kind
from claims.staff.formats.local_time import LocalClock, Span, day_name, name_dates

# These stored names do not make sense to a reader. The others only need spaces for underscores.
SETTING_NAMES = {
    "clock_24h": "24-hour clock",
    "commitment": "weekend and holiday minimums",
    "days_off_close": "time-off closing date",
    "fte": "FTE",
    "handover_minutes": "handoff minutes",
    "hired_on": "hire date",
    "leave": "claims on time off",
    "requires_phone_call": "call-offs by phone only",
    "run": "days in a row",
    "sisters": "units that share open shifts",
    "stretch": "hours straight",
    "takes_days_off": "time-off requests",
    "takes_shifts": "choice to take shifts",
    "widen_minutes": "minutes before offering outside the unit",
    "wishes_first": "available staff first",
}


@dataclass(frozen=True)
class Story:
    """A story is an event with names in place of ids. A name is empty if there is no person."""

    clock: LocalClock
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
        return self.bare_hours + _in_parentheses(self.facts.get("kind", ""))

    @property
    def bare_hours(self) -> str:
        return self.clock.dated_span(*self.span) if self.span else ""

    def hours_in(self, stored: list[str]) -> str:
        return self.clock.dated_span(*Span.read(stored))

    @property
    def dates(self) -> str:
        return name_dates(date.fromisoformat(self["first"]), date.fromisoformat(self["last"]))

    @property
    def whose(self) -> str:
        return f"{self.giver}'s" if self.giver else "the open shift"

    @property
    def fields(self) -> str:
        return ", ".join(SETTING_NAMES.get(name, name) for name in self["fields"]).replace("_", " ")


class Listed(NamedTuple):
    """This is a shift as a published schedule describes it."""

    holder: str
    span: Span
    role: str
    kind: str = ""  # empty for a floor shift

    def say(self, clock: LocalClock) -> str:
        hours = clock.dated_span(*self.span) + _in_parentheses(self.kind)
        return f"{self.holder or f'an open {self.role} shift'} on {hours}"


def _in_parentheses(words: str) -> str:
    return words and f" ({words})"


def sentence_for(kind: Kind, story: Story) -> str:
    corrects = ["This corrects the record."] if story.facts.get("corrects") else []
    return " ".join([SENTENCES[kind](story), *_remainder_sentences(story), *corrects])


def roster_edit(before: Listed | None, after: Listed | None, clock: LocalClock) -> str:
    if before and after and before._replace(role=after.role) == after:
        return f"{before.say(clock)} changes role to {after.role}"
    says = " becomes ".join(shift.say(clock) for shift in (before, after) if shift)
    if before and after and after.holder and before.role != after.role:
        return f"{says}, as {after.role} instead of {before.role}"
    return says


def roster_totals(totals: Mapping[str, Any]) -> str:
    contents = [
        _count_of(totals["people"], "person", "people"),
        _count_of(totals["shifts"], "shift"),
    ]
    if totals["leave"]:
        contents.append(_count_of(totals["leave"], "day of time off", "days of time off"))
    changes = ", ".join(f"{totals[kind]} {kind}" for kind in ("added", "changed", "removed"))
    return f"{', '.join(contents)}, {totals['first']} to {totals['last']}: {changes}."


def _count_of(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"


def _remainder_sentences(story: Story) -> list[str]:
    """Describe the hours that stayed behind when part of a shift was moved."""
    stays = f"{story.giver}'s" if story.giver else "open"
    says = []
    for piece in story.facts.get("rest", ()):
        says.append(f"The rest, {story.hours_in(piece['hours'])}, stays {stays}.")
        if piece["on_offer"]:
            says.append(f"{story.hours_in(piece['on_offer'])} is still posted.")
    return says


def _posted(story: Story) -> str:
    what = f"{story.hours} ({story['role']})"
    if not story.giver:
        return f"{story.by} posted an open shift: {what}."
    if story["for_trade"]:
        return f"{story.by} offered {what} for trade."
    return f"{story.by} posted {what}{f' for {story.giver}' if story['on_behalf'] else ''}."


def _undone(story: Story) -> str:
    outcome = f"{story.taker}'s shift again, and still posted" if story.taker else "open again"
    return f"{story.giver} gave back {story.hours}. It is {outcome}."


def _restored(story: Story) -> str:
    facts = story.facts
    if facts.get("cancelled"):
        return f"{story.by} undid a change, which removed {story.whose} {story.hours}."
    hours = story.hours_in(facts["new_hours"]) if "new_hours" in facts else story.hours
    if story.giver == story.taker and not facts.get("uncanceled"):
        role = f"the {facts.get('new_role', story['role'])} role"
        what = hours if "new_hours" in facts else facts.get("new_kind", role)
        return f"{story.by} changed {story.whose} {story.hours} back to {what}."
    if story.taker:
        return f"{story.by} gave {hours} back to {story.taker}."
    return f"{story.by} made {hours} an open shift again."


def _expired(story: Story) -> str:
    outcome = f"{story.giver} still works it." if story.giver else "The shift was not filled."
    return f"Nobody took {story.hours}. {outcome}"


def _trade_offer(story: Story) -> str:
    """Describe a trade offer. The giver proposed it, and the taker was asked."""
    offered, in_return = story.hours, story.hours_in(story["in_return"])
    if story["verb"] == "declined":
        return f"{story.by} declined a trade of {story.giver}'s {offered} for {in_return}."
    return f"{story.by} {story['verb']} a trade of {offered} for {story.taker}'s {in_return}."


def _republished(story: Story) -> str:
    kind, after = story.facts.get("kind", ""), None
    before = story.span and Listed(story.giver, story.span, story["role"], kind)
    if not story.facts.get("cancelled") and story.span:
        span = Span.read(story["new_hours"]) if "new_hours" in story.facts else story.span
        role = story.facts.get("new_role", story["role"])
        new_kind = story.facts.get("new_kind", kind).removeprefix("floor")
        after = Listed(story.taker, span, role, new_kind)
    verb = "changed" if after else "removed"
    return (
        f"{story.by} published a schedule that {verb} this shift: "
        f"{roster_edit(before, after, story.clock)}."
    )


def _qualified(story: Story) -> str:
    until = f", valid through {story['last_day']}" if story["last_day"] else ""
    how = " as a license" if story.facts.get("is_licence") else ""
    return f"{story.by} recorded that {story.person} has {story['name']}{how}{until}."


def _orientation_set(story: Story) -> str:
    if not story["until"]:
        return f"{story.by} recorded that {story.person} is not orienting."
    until = day_name(date.fromisoformat(story["until"]))
    preceptor = story.taker and f" with {story.taker}"
    return f"{story.by} recorded that {story.person} is orienting{preceptor} through {until}."


def _call_off_withdrawn(story: Story) -> str:
    what = "withdrew their" if story.by == story.person else f"closed {story.person}'s"
    return f"{story.by} {what} call-off for {story.hours}."


def _running_late(story: Story) -> str:
    if not story["arrives_at"]:
        return f"{story.person} said they will be on time for {story.hours}."
    arrival = story.clock.time(datetime.fromisoformat(story["arrives_at"]))
    return f"{story.person} said they will arrive at {arrival} for {story.hours}."


def _message(story: Story) -> str:
    return f"the message of {story.clock.moment(datetime.fromisoformat(story['sent_at']))}"


def _text(story: Story) -> str:
    return f"a text to {story['to']} ({story['text']})"


SENTENCES: dict[Kind, Callable[[Story], str]] = {
    Kind.ASSIGNED: lambda story: (
        f"{story.by} put {story.taker} on {story.hours}"
        f"{story.giver and f', replacing {story.giver}'}."
    ),
    Kind.CANCELLED: lambda story: f"{story.by} canceled {story.whose} {story.hours}.",
    Kind.CLAIMED: lambda story: (
        f"{story.taker} took {story.hours}"
        f"{f' from {story.giver}' if story.giver else ', an open shift'}."
    ),
    Kind.FLOATED_OUT: lambda story: (
        f"{story.by} floated {story.giver} to {story['unit']} for {story.hours}."
    ),
    Kind.FLOATED_IN: lambda story: (
        f"{story.by} floated {story.taker} from {story['unit']} for {story.hours}."
    ),
    Kind.FLOAT_OFF: lambda story: (
        f"{story.by} sent {story.giver} back to {story['unit']} for {story.hours}."
    ),
    Kind.FLOATED_BACK: lambda story: (
        f"{story.by} brought {story.taker} back from {story['unit']} for {story.hours}."
    ),
    Kind.SENT_HOME: lambda story: (
        f"{story.by} took {story.giver} off {story.hours} for low census"
        f"{', on call' if story.facts.get('standby') else ''}."
    ),
    Kind.CALLED_BACK: lambda story: f"{story.by} called {story.taker} back for {story.hours}.",
    Kind.CALLED_IN: lambda story: f"{story.by} called {story.taker} in for {story.hours}.",
    Kind.ON_CALL_REPLACED: lambda story: (
        f"{story.giver} is no longer on call {story.bare_hours}, and works instead."
    ),
    Kind.KIND_CHANGED: lambda story: (
        f"{story.by} changed {story.whose} {story.bare_hours} "
        f"from {story.facts.get('kind', 'floor')} to {story['new_kind']}."
    ),
    Kind.MADE_CHARGE: lambda story: f"{story.by} made {story.person} charge for {story.hours}.",
    Kind.NEED_ADJUSTED: lambda story: (
        f"{story.by} changed the {story['role']} need from {story['was']} to {story['needed']} "
        f"for {story.hours}."
    ),
    Kind.ORIENTATION_SET: _orientation_set,
    Kind.STANDBY_ENDED: lambda story: (
        f"{story.by} ended {story.person}'s on-call for {story.hours}."
    ),
    Kind.INCENTIVE: lambda story: (
        f"{story.by} added an incentive to {story.hours}: {story['incentive']}."
    ),
    Kind.NOTE_EDITED: lambda story: (
        f"{story.by} {'removed' if story['is_removed'] else 'edited'} the note on {story.hours}."
    ),
    Kind.WIDENED: lambda story: f"{story.by} offered {story.hours} outside the unit.",
    Kind.GRANTED: lambda story: (
        f"{story.by} set {story.person}'s hospital-wide access to {story['level']}."
    ),
    Kind.COPIED: lambda story: f"{story.by} copied the rules, needs and codes of {story['unit']}.",
    Kind.REJOINED: lambda story: f"{story.hours} is one shift again.",
    Kind.RESTORED: _restored,
    Kind.CHANGE_UNDONE: lambda story: (
        f"{story.by} undid a change from "
        f"{story.clock.moment(datetime.fromisoformat(story['made_at']))}: “{story['what']}”"
    ),
    Kind.UNENTERED: lambda story: f"{story.by} put {story.hours} back on the To enter list.",
    Kind.REMOVED: lambda story: f"{story.by} removed {story.hours}, which was entered by mistake.",
    Kind.REPUBLISHED: _republished,
    Kind.ROLE_CORRECTED: lambda story: (
        f"{story.by} corrected the role of {story.hours} "
        f"from {story['role']} to {story['new_role']}."
    ),
    Kind.RETIMED: lambda story: (
        f"{story.by} moved {story.whose} {story.hours} to {story.hours_in(story['new_hours'])}."
    ),
    Kind.SHIFT_ADDED: lambda story: f"{story.by} gave {story.taker} {story.hours}.",
    Kind.TRADED: lambda story: (
        f"{story.giver} traded {story.hours} "
        f"for {story.taker}'s {story.hours_in(story['in_return'])}."
    ),
    Kind.TRADE_RECORDED: lambda story: (
        f"{story.by} recorded a trade of {story.giver}'s {story.hours} "
        f"for {story.taker}'s {story.hours_in(story['in_return'])}."
    ),
    Kind.UNDONE: _undone,
    Kind.VACATED: lambda story: f"{story.by} took {story.giver} off {story.hours}.",
    Kind.APPROVED: lambda story: f"{story.by} approved {story.taker}'s claim on {story.hours}.",
    Kind.DENIED: lambda story: f"{story.by} denied {story.taker}'s claim on {story.hours}.",
    Kind.EXPIRED: _expired,
    Kind.LAPSED: lambda story: f"{story.taker}'s claim on {story.hours} expired with no decision.",
    Kind.PENDING: lambda story: f"{story.taker} asked for {story.hours}. It needs approval.",
    Kind.POSTED: _posted,
    Kind.RETRACTED: lambda story: f"{story.taker} withdrew their claim on {story.hours}.",
    Kind.TRADE_OFF: _trade_offer,
    Kind.TRADE_PROPOSED: _trade_offer,
    Kind.WITHDRAWN: lambda story: f"{story.by} withdrew the post for {story.hours}.",
    Kind.CALLED_OFF: lambda story: f"{story.person} sent a call-off for {story.hours}.",
    Kind.CALL_OFF_WITHDRAWN: _call_off_withdrawn,
    Kind.RUNNING_LATE: _running_late,
    Kind.DAYS_OFF_ASKED: lambda story: f"{story.by} asked for {story.dates} off.",
    Kind.DAYS_OFF_WITHDRAWN: lambda story: (
        f"{story.by} withdrew the request for {story.dates} off."
    ),
    Kind.DAYS_OFF_APPROVED: lambda story: (
        f"{story.by} approved {story.dates} off for {story.person}."
    ),
    Kind.DAYS_OFF_DECLINED: lambda story: (
        f"{story.by} declined {story.dates} off for {story.person}."
    ),
    Kind.ENTERED: lambda story: f"{story.by} entered {story.hours} in the official schedule.",
    Kind.LEAVE: lambda story: f"{story.by} recorded time off for {story.person}: {story.dates}.",
    Kind.LEAVE_REMOVED: lambda story: (
        f"{story.by} removed time off for {story.person}: {story.dates}."
    ),
    Kind.ROSTER_IMPORTED: lambda story: (
        f"{story.by} published a schedule with {roster_totals(story.facts)}"
    ),
    Kind.SHIFT_REQUIRES: lambda story: (
        f"{story.by} set {story.hours} to require "
        f"{', '.join(story['names']) or 'no qualification'}."
    ),
    Kind.SIGNUP_OPENED: lambda story: f"{story.by} opened sign-up for {story.dates}.",
    Kind.SIGNUP_CLOSING: lambda story: (
        f"{story.by} set sign-up for {story.dates} to close "
        f"{story.clock.moment(datetime.fromisoformat(story['closes_at']))}."
    ),
    Kind.SIGNUP_CANCELED: lambda story: f"{story.by} canceled sign-up for {story.dates}.",
    Kind.SIGNUP_GROUPS: lambda story: (
        f"{story.by} put {story.person} in sign-up group {story['group']}."
    ),
    Kind.INVITED: lambda story: f"{story.by} invited {story.person}.",
    Kind.LET_BACK_IN: lambda story: f"{story.by} unlocked {story.person}'s account.",
    Kind.LOCKED_OUT: lambda story: f"{story.by} locked {story.person} out.",
    Kind.LINK_ISSUED: lambda story: f"{story.by} made a sign-in link for {story.person}.",
    Kind.RECOVERY_CODE: lambda story: f"{story.by} made a new recovery code.",
    Kind.MEMBER_ADDED: lambda story: f"{story.by} added {story.person} ({story['role']}).",
    Kind.MEMBER_CHANGED: lambda story: f"{story.by} changed {story.person}'s {story.fields}.",
    Kind.MEMBER_LEFT: lambda story: (
        f"{story.by} recorded that {story.person} has left {story['unit']}."
    ),
    Kind.MEMBER_RETURNED: lambda story: f"{story.by} put {story.person} back on the staff.",
    Kind.OVERTIME_PLAN: lambda story: (
        f"{story.by} set {story.person}'s overtime to count by "
        f"{'8/80' if story['on_8_80'] else 'the workweek'}."
    ),
    Kind.PEOPLE_MERGED: lambda story: (
        f"{story.by} merged a second record, “{story['name']}”, into {story.person}."
    ),
    Kind.QUALIFIED: _qualified,
    Kind.UNQUALIFIED: lambda story: f"{story.by} removed {story['name']} from {story.person}.",
    Kind.TEXT_FOLLOWED_UP: lambda story: f"{story.by} followed up on {_text(story)}.",
    Kind.TEXT_READ: lambda story: f"{story.by} read a text from {story.person}.",
    Kind.MESSAGE_SENT: lambda story: (
        f"{story.by} sent a message to {_count_of(story['readers'], 'person', 'people')}."
    ),
    Kind.MESSAGE_REMINDED: lambda story: f"{story.by} sent a reminder of {_message(story)}.",
    Kind.MESSAGE_WITHDRAWN: lambda story: f"{story.by} withdrew {_message(story)}.",
    Kind.TEXT_RESENT: lambda story: f"{story.by} resent {_text(story)}.",
    Kind.NEED_REMOVED: lambda story: f"{story.by} removed a staffing need for {story['who']}.",
    Kind.NEEDS_CHANGED: lambda story: f"{story.by} set how many {story['who']} the unit needs.",
    Kind.ROLE_CHANGED: lambda story: f"{story.by} changed the rules for the {story['role']} role.",
    Kind.RULES_CHANGED: lambda story: f"{story.by} changed the rules: {story.fields}.",
    Kind.UNIT_ADDED: lambda story: f"{story.by} created {story['unit']}.",
    Kind.UNIT_CHANGED: lambda story: f"{story.by} changed the unit's settings: {story.fields}.",
}
