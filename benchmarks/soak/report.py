"""This module prints what was done, and how each promise stood, as Markdown."""

from collections import Counter

from benchmarks.soak import mix
from benchmarks.soak.checks import (
    absences,
    beliefs,
    counts,
    failovers,
    push,
    requests,
    schedule,
    signups,
    staff,
    time_off,
    undoing,
    workers,
)
from benchmarks.soak.checks.findings import Limit, Tally
from benchmarks.soak.disruptions import Disruptions
from benchmarks.soak.evidence import Evidence
from benchmarks.soak.journal import DONE

PROMISES = {
    "P1 One winner": [schedule.each_posting_has_one_winner, schedule.only_winners_are_confirmed],
    "P2 No overlaps": [schedule.nobody_is_in_two_places],
    "P3 No shift is lost": [schedule.posted_hours_stay_with_their_nurse, schedule.no_hours_vanish],
    "P4 All or nothing": [
        requests.answers_were_true,
        requests.changes_have_their_history,
        requests.history_has_its_texts,
        workers.every_wait_has_its_timer,
    ],
    "P5 Twice is once": [
        requests.twice_is_once,
        requests.every_reply_is_received,
        workers.no_text_is_doubled,
        absences.each_reader_has_one_text,
    ],
    "P6 No text vanishes": [workers.no_text_vanishes],
    "P7 Timers survive": [workers.every_timer_has_fired],
    "P8 Reading changes nothing": [requests.reading_changes_nothing],
    "P9 Privacy": [requests.nothing_private_is_shown],
    "P10 Pages and feeds agree": [schedule.everything_shown_agrees],
    "P10 Texts agree": [beliefs.beliefs_match_the_schedule, beliefs.no_text_comes_after_newer_news],
    "P11 A tap acts on what it saw": [requests.taps_act_on_what_was_shown],
    "P12 Worked hours stay": [schedule.worked_hours_stay],
    "P14 The record": [schedule.vacancies_have_their_record],
    "P15 Undo": [undoing.untouched_changes_can_be_undone, undoing.undo_puts_the_hours_back],
    "P16 Counts": [counts.counts_match_the_schedule],
    "P17 Call-offs": [
        absences.call_offs_are_answered,
        absences.only_accepted_call_offs_are_said_to_be,
    ],
    "P18 Sign-up": [
        signups.no_crew_is_overfilled,
        signups.picks_are_what_nurses_were_told,
        signups.moved_picks_are_counted_and_told,
    ],
    "Time off": [time_off.approved_days_are_off, time_off.answers_are_texted],
    "Staff changes": [staff.leavers_have_no_future_hours, staff.nothing_goes_to_a_former_address],
    "Push": [push.news_is_pushed_to_its_reader, push.lost_pushes_are_texted],
    "Failover": [
        failovers.each_failover_is_noticed,
        failovers.no_number_is_reused,
        failovers.forgotten_texts_are_corrected,
    ],
}
LEAST_SHARE_OF_CHANGES = 0.4
MOST_SHOWN = 20


def print_actions(evidence: Evidence, seconds: float) -> list[str]:
    """Print the actions, and return what the run left out."""
    journal = evidence.journal
    changes = sum((journal.outcomes[kind] for kind in mix.CHANGES), Counter())
    share, pushes = changes.total() / journal.count, sum(sent.is_push for sent in evidence.arrived)
    print(
        f"\n{journal.count:,} actions in {seconds:,.0f} s: {journal.count / seconds:.1f} a second. "
        f"{changes.total():,} were changes ({share:.1%}), and {changes[DONE]:,} of those "
        f"succeeded. {len(evidence.arrived) - pushes:,} texts and {pushes:,} pushes arrived."
    )
    print("\n| Action | Count | Done | Otherwise | Mean ms |\n| --- | --- | --- | --- | --- |")
    for kind in mix.KINDS:
        others = journal.outcomes[kind].copy()
        count, done = others.total(), others.pop(DONE, 0)
        mean = 1000 * journal.seconds[kind] / (count or 1)
        print(f"| {kind} | {count:,} | {done:,} | {_listed(others)} | {mean:.0f} |")
    awards = sum(claim.by_bid for claim in evidence.claims)
    print(f"\nBids awarded at their close: {awards:,}.\n\nThe most common refusals:\n")
    for (kind, said), count in journal.refusals.most_common(MOST_SHOWN):
        print(f"- {count:,} × {kind}: {said}")
    idle = [kind for kind in mix.KINDS if not journal.outcomes[kind][DONE]]
    gaps = [f"It never succeeded: {kind}." for kind in idle + ["award"] * (not awards)]
    if share < LEAST_SHARE_OF_CHANGES:
        gaps.append(f"Only {share:.1%} of the actions were changes.")
    return gaps


def print_disruptions(disruptions: Disruptions, evidence: Evidence) -> list[str]:
    """Print the disruptions, and return the kinds that never happened."""
    journal = disruptions.journal
    print(f"\nDisruptions: {_listed(journal.disruptions)}.")
    print(f"\nRequests that met an outage, by status: {_listed(journal.unanswered)}.")
    push_failures = sum(browser.failures for browser in evidence.browsers)
    print(
        f"\nProblems with single texts: {disruptions.unreliable.dealt.total():,}. "
        f"Pushes that a browser's service refused: {push_failures:,}."
    )
    missing = [kind for kind in disruptions.kinds if not journal.disruptions[kind]]
    if not any(map(evidence.may_be_forgotten, evidence.arrived)):
        missing.append("a failover lost a change that someone had been texted about")
    return [f"It never happened: {kind}." for kind in missing]


def print_promises(evidence: Evidence) -> list[str]:
    """Print how each promise stood, and return the breaches."""
    print("\n| Promise | Breaches | Stated limits met | Looked at |\n| --- | --- | --- | --- |")
    every_breach = []
    for promise, checks in PROMISES.items():
        breaches, limits, tallies = [], Counter(), Counter()
        for finding in (finding for check in checks for finding in check(evidence)):
            if isinstance(finding, Tally):
                tallies[finding.what] += finding.count
            elif isinstance(finding, Limit):
                limits[finding.what] += 1
            else:
                breaches.append(f"{promise}: {finding}")
        print(f"| {promise} | {len(breaches)} | {_listed(limits)} | {_listed(tallies)} |")
        every_breach += breaches
    print("\ndocs/soak.md lists what is not checked.")
    return every_breach


def print_failures(**failures: list[str]) -> None:
    for heading, lines in failures.items():
        if lines:
            print(f"\n{heading.capitalize()} ({len(lines):,}):\n")
            print(*(f"- {line}" for line in lines[:MOST_SHOWN]), sep="\n")


def _listed(totals: Counter) -> str:
    return "; ".join(f"{what}: {count:,}" for what, count in totals.most_common())
