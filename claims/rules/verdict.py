"""These functions judge a change by how the nurse's schedule would look afterward."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from claims.rules import fatigue, fitness
from claims.rules.commitments import COMMITMENT
from claims.rules.facts import JobRequirements, Nurse, Slot, whole_workdays, worked
from claims.rules.kinds import ON_CALL
from claims.rules.overtime import NOTHING, Timesheet, pay_periods_around
from claims.rules.policy import Finding, Level, Policy
from claims.staff.formats.local_time import LocalClock, Span, hours
from claims.staff.refusals import Code

RULES_FOR_EVERY_CLAIM = ("short notice", "approval")  # rules that flag a claim whoever makes it


@dataclass(frozen=True)
class Verdict:
    findings: tuple[Finding, ...]  # the most serious first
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
        """Return the reasons that a charge nurse must weigh."""
        return [finding.reason for finding in self.findings if finding.level >= Level.REVIEW]

    @property
    def reasons(self) -> str:
        """Return the reasons for the most serious findings, which decide the verdict."""
        return " ".join(finding.reason for finding in self.findings if finding.level == self.level)

    @property
    def flags(self) -> list[Finding]:
        """Return the findings other than overtime, which `effect` already states."""
        return [finding for finding in self.findings if finding.rule != "overtime"]

    @property
    def effect(self) -> str:
        overtime = f", adds {hours(self.added_overtime)} overtime" if self.added_overtime else ""
        return f"{hours(self.week_before)} → {hours(self.week_after)}{overtime}"

    def plus(self, findings: Iterable[Finding]) -> "Verdict":
        counted = dict.fromkeys(finding for finding in [*self.findings, *findings] if finding.level)
        ranked = tuple(sorted(counted, key=lambda finding: -finding.level))
        return self if ranked == self.findings else replace(self, findings=ranked)

    def without(self, *rules: str) -> "Verdict":
        return replace(
            self, findings=tuple(finding for finding in self.findings if finding.rule not in rules)
        )

    def excusing(self, reasons: Collection[str]) -> "Verdict":
        findings = tuple(finding for finding in self.findings if finding.reason not in reasons)
        return replace(self, findings=findings)

    @property
    def for_trade(self) -> "Verdict":
        """Return the part of the verdict that applies whichever shift is given in return."""
        return self.without(
            "overlap", "on call", "rest", "stretch", "week", "run", "overtime", COMMITMENT
        )

    def about(self, name: str) -> list[Finding]:
        """Return the findings with the person's name in front of each that is about them."""
        return [
            finding
            if finding.rule == COMMITMENT
            else replace(finding, reason=f"{name}: {finding.reason}")
            for finding in self.findings
        ]


def judge(
    nurse: Nurse,
    gains: Slot,
    job: JobRequirements,
    policy: Policy,
    clock: LocalClock,
    *,
    gives_up: tuple[Slot, ...] = (),
) -> Verdict:
    """Return the verdict on giving the nurse the slot `gains`.

    `gives_up` is the shifts, or parts of them, that the nurse loses in the same change.
    """
    kept: Sequence[Slot] = nurse.shifts
    if gives_up:
        kept = [part for slot in kept for part in slot.without(gives_up)]
    already = {found for slot in gives_up for found in fitness.leave(nurse, slot, policy, clock)}
    verdict = Verdict(()).plus(
        [
            *fitness.role(nurse, job, policy),
            *fitness.qualifications(nurse, job, gains, clock),
            *fitness.orientation(nurse, gains, clock),
            *fitness.overlap(gains, job, kept, clock),
            *(
                found
                for found in fitness.leave(nurse, gains, policy, clock)
                if found not in already
            ),
        ]
    )
    if verdict.overlaps:
        return verdict  # Hour totals mean nothing for someone who is in two places.

    if on_call := next((slot for slot in kept if fitness.replaces(gains, slot, job.unit)), None):
        gains = gains._replace(workday=on_call.day(clock))  # It may resume a shift of that day.
    before, after = whole_workdays(nurse.shifts), whole_workdays([*kept, gains])
    is_worked = gains.kind != ON_CALL
    workday = next(slot for slot in after if Span.of(slot).covers(gains)) if is_worked else gains
    changed = [workday, *set(before).symmetric_difference(after)] if gives_up else [workday]
    start, end = pay_periods_around(changed, policy, clock, on_8_80=nurse.on_8_80)
    old, new = (
        Timesheet(
            [slot for slot in shifts if slot.ends_at > start and slot.starts_at < end],
            policy,
            clock,
        )
        for shifts in (before, after)
    )
    added = max(new.overtime(on_8_80=nurse.on_8_80) - old.overtime(on_8_80=nurse.on_8_80), NOTHING)
    findings = list(fatigue.check(before, after, policy, clock)) if is_worked else []
    if added:
        findings.append(Finding("overtime", policy.overtime, f"Adds {hours(added)} of overtime."))
    weeks = old.week_of(workday.starts_at), new.week_of(workday.starts_at)
    return Verdict(verdict.findings, *weeks, added).plus(findings)


def oversight_findings(slot: Slot, policy: Policy, now: datetime) -> Iterator[Finding]:
    """Yield the reasons that a unit may want to see a claim that breaks no rule."""
    window = timedelta(hours=policy.short_notice_hours)
    if slot.starts_at - now < window:
        yield Finding(
            "short notice", policy.short_notice, f"The shift starts within {hours(window)}."
        )
    if policy.review_all:
        yield Finding("approval", Level.REVIEW, "Every swap on this unit needs approval.")


def breaches(nurse: Nurse, policy: Policy, clock: LocalClock) -> list[Finding]:
    """Return the limits that the nurse's schedule already exceeds.

    A published schedule is allowed to exceed them, so they are only flagged.
    """
    findings = list(fatigue.check([], worked(nurse.shifts), policy, clock))
    for slot in nurse.shifts:
        findings += fitness.leave(nurse, slot, policy, clock)
    return list(Verdict(()).plus(findings).findings)
