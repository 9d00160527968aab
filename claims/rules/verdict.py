"""Judging a change to one nurse's schedule, as that schedule would stand afterwards."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from claims.rules import fatigue, fitness
from claims.rules.facts import Nurse, Post, Slot
from claims.rules.overtime import NOTHING, Timesheet, pay_periods_around
from claims.rules.policy import Finding, Level, Policy
from claims.staff.formats.local_time import Clockface, hours
from claims.staff.refusals import Code

TIRING = ("rest", "stretch", "week")  # the rules on too many hours, or too few between
FOR_EVERYONE = ("short notice", "approval")  # rules that flag a claim whoever makes it


@dataclass(frozen=True)
class Verdict:
    findings: tuple[Finding, ...]  # the gravest first
    week_before: timedelta = NOTHING
    week_after: timedelta = NOTHING
    added_overtime: timedelta = NOTHING

    @property
    def level(self) -> Level:
        return self.findings[0].level if self.findings else Level.FINE

    @property
    def allowed(self) -> bool:
        return self.level < Level.NOT_ALLOWED

    @property
    def needs_review(self) -> bool:
        return self.level == Level.REVIEW

    @property
    def overlaps(self) -> bool:
        return any(finding.rule == fitness.OVERLAP for finding in self.findings)

    @property
    def is_on_leave(self) -> bool:
        return any(finding.rule == "leave" for finding in self.findings)

    @property
    def refusal_code(self) -> Code:
        return Code.OVERLAP if self.overlaps else Code.RULE

    @property
    def flagged_for(self) -> list[str]:
        """The reasons that a charge nurse must weigh."""
        return [one.reason for one in self.findings if one.level >= Level.REVIEW]

    @property
    def reasons(self) -> str:
        """The reasons of its gravest findings, which are those that decide it."""
        return " ".join(one.reason for one in self.findings if one.level == self.level)

    @property
    def flags(self) -> list[Finding]:
        """Its findings apart from overtime, which `effect` states already."""
        return [finding for finding in self.findings if finding.rule != "overtime"]

    @property
    def effect(self) -> str:
        overtime = f", {hours(self.added_overtime)} overtime" if self.added_overtime else ""
        return f"{hours(self.week_before)} → {hours(self.week_after)}{overtime}"

    def plus(self, findings: Iterable[Finding]) -> "Verdict":
        counted = dict.fromkeys(one for one in [*self.findings, *findings] if one.level)
        ranked = tuple(sorted(counted, key=lambda one: -one.level))
        return self if ranked == self.findings else replace(self, findings=ranked)

    def without(self, *rules: str) -> "Verdict":
        return replace(self, findings=tuple(one for one in self.findings if one.rule not in rules))

    @property
    def for_trade(self) -> "Verdict":
        """What would stand whichever of her shifts she gave in return."""
        return self.without("overlap", *TIRING, "run", "overtime")

    def about(self, name: str) -> list[Finding]:
        """Its findings, for a reader who needs telling whose they are."""
        return [replace(one, reason=f"{name}: {one.reason}") for one in self.findings]


def judge(
    nurse: Nurse,
    gains: Slot,
    post: Post,
    policy: Policy,
    clock: Clockface,
    *,
    gives_up: int | None = None,
) -> Verdict:
    """`gives_up` is the id of a shift that she loses in the same change."""
    kept = [slot for slot in nurse.shifts if gives_up is None or slot.shift_id != gives_up]
    verdict = Verdict(()).plus(
        [
            *fitness.role(nurse, post, policy),
            *fitness.qualifications(nurse, post, gains, clock),
            *fitness.overlap(gains, kept, clock),
            *fitness.leave(nurse, gains, policy, clock),
        ]
    )
    if verdict.overlaps:
        return verdict  # hours mean nothing for someone in two places

    after = [*kept, gains]
    changed = [gains, *(slot for slot in nurse.shifts if gives_up and slot.shift_id == gives_up)]
    start, end = pay_periods_around(changed, policy, clock, on_8_80=nurse.on_8_80)
    old, new = (
        Timesheet(
            [one for one in shifts if one.ends_at > start and one.starts_at < end], policy, clock
        )
        for shifts in (nurse.shifts, after)
    )
    added = max(new.overtime(on_8_80=nurse.on_8_80) - old.overtime(on_8_80=nurse.on_8_80), NOTHING)
    findings = list(fatigue.check(nurse.shifts, after, policy, clock))
    if added:
        findings.append(Finding("overtime", policy.overtime, f"Adds {hours(added)} of overtime."))
    weeks = old.week_of(gains.starts_at), new.week_of(gains.starts_at)
    return Verdict(verdict.findings, *weeks, added).plus(findings)


def oversight(slot: Slot, policy: Policy, now: datetime) -> Iterator[Finding]:
    """What a unit may want to see of a claim, though nothing is wrong with it."""
    window = timedelta(hours=policy.short_notice_hours)
    if slot.starts_at - now < window:
        yield Finding("short notice", policy.short_notice, f"It starts within {hours(window)}.")
    if policy.review_all:
        yield Finding("approval", Level.REVIEW, "This unit approves every swap.")


def breaches(nurse: Nurse, policy: Policy, clock: Clockface) -> list[Finding]:
    """The limits that her schedule passes as it stands. A roster may, and is only flagged."""
    findings = list(fatigue.check([], nurse.shifts, policy, clock))
    for slot in nurse.shifts:
        findings += fitness.leave(nurse, slot, policy, clock)
    return list(Verdict(()).plus(findings).findings)


def first_clash(slot: Slot, others: Sequence[Slot]) -> Slot | None:
    return next((other for other in others if slot.clashes_with(other)), None)
