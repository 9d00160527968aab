"""What was done, and how each promise stood, as Markdown."""

from collections import Counter

from benchmarks.soak import mix
from benchmarks.soak.checks import absences, beliefs, requests, schedule, workers
from benchmarks.soak.checks.findings import Limit, Tally
from benchmarks.soak.journal import DONE

PROMISES = {
    "P1 One winner": [schedule.one_winner, schedule.only_winners_are_confirmed],
    "P2 No overlaps": [schedule.nobody_is_in_two_places],
    "P3 No shift is lost": [
        schedule.what_is_on_offer_is_still_its_holders,
        schedule.no_hours_vanish,
    ],
    "P4 All or nothing": [
        requests.answers_were_true,
        requests.changes_have_their_history,
        requests.history_has_its_texts,
        workers.every_wait_has_its_timer,
    ],
    "P5 Twice is once": [
        requests.twice_is_once,
        requests.every_reply_is_taken_in,
        workers.no_text_is_doubled,
        absences.each_reader_has_one_text,
    ],
    "P6 No text vanishes": [workers.no_text_vanishes],
    "P7 Timers survive": [workers.every_timer_has_fired],
    "P8 Reading changes nothing": [requests.reading_changes_nothing],
    "P9 Privacy": [requests.nothing_private_is_shown],
    "P10 Pages and feeds agree": [schedule.everything_shown_agrees],
    "P10 Texts agree": [
        beliefs.texts_leave_her_believing_the_schedule,
        beliefs.no_text_comes_after_newer_news,
    ],
    "P11 A tap acts on what it saw": [requests.taps_act_on_what_was_shown],
    "P12 Worked hours stay": [schedule.worked_hours_stay],
    "P14 The record": [schedule.vacancies_have_their_record],
    "P17 Call-offs": [
        absences.call_offs_are_answered,
        absences.only_accepted_call_offs_are_said_to_be,
    ],
}
NOT_CHECKED = """\
Not checked:

- P5 for commands, and P8 for sign-in links. The soak uses neither.
- P7's "oldest first". Two workers take timers side by side, so no one order shows from outside.
- P10 for counts, the board and the grid. Comparing them would take a second copy of their sums.
- P13. It is about odd layouts, and the soak's rosters are plain lists.
- P14's reasons for passing someone over. Judging them would take a second copy of the rules."""
MOST_SHOWN = 20


def of_the_actions(evidence, seconds):
    """Prints them, and returns the kinds that never worked."""
    journal = evidence.journal
    reads = sum(journal.outcomes[kind].total() for kind in mix.READS)
    print(
        f"\n{journal.count:,} actions in {seconds:,.0f} s: {journal.count / seconds:.1f} a second. "
        f"{reads / journal.count:.0%} were polls and reads. "
        f"{len(evidence.arrived):,} texts arrived."
    )
    print("\n| Action | Count | Done | Otherwise | Mean ms |\n| --- | --- | --- | --- | --- |")
    for kind in mix.KINDS:
        others = journal.outcomes[kind].copy()
        count, done = others.total(), others.pop(DONE, 0)
        mean = 1000 * journal.seconds[kind] / (count or 1)
        print(f"| {kind} | {count:,} | {done:,} | {_listed(others)} | {mean:.0f} |")
    awards = sum(one.by_bid for one in evidence.claims)
    print(f"\nBids awarded at their close: {awards:,}.\n\nThe commonest refusals:\n")
    for (kind, said), count in journal.refusals.most_common(10):
        print(f"- {count:,} × {kind}: {said}")
    idle = [kind for kind in mix.KINDS if not journal.outcomes[kind][DONE]]
    return [f"It never succeeded: {kind}." for kind in idle + ["award"] * (not awards)]


def of_the_disruptions(disruptions):
    """Prints them, and returns the kinds that never struck."""
    journal = disruptions.journal
    print(f"\nDisruptions: {_listed(journal.disruptions)}.")
    print(f"\nRequests that met an outage, by status: {_listed(journal.unanswered)}.")
    print(f"\nOdd fates that Twilio dealt to single texts: {disruptions.moody.dealt.total():,}.")
    return [
        f"It never happened: {one}." for one in disruptions.kinds if not journal.disruptions[one]
    ]


def of_the_promises(evidence):
    """Prints how each stood, and returns the breaches."""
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
                breaches.append(f"{promise.split()[0]}: {finding}")
        print(f"| {promise} | {len(breaches)} | {_listed(limits)} | {_listed(tallies)} |")
        every_breach += breaches
    print(f"\n{NOT_CHECKED}")
    return every_breach


def of_the_failures(**failures):
    for heading, lines in failures.items():
        if lines:
            print(f"\n{heading.capitalize()} ({len(lines):,}):\n")
            print(*(f"- {line}" for line in lines[:MOST_SHOWN]), sep="\n")


def _listed(counts):
    return "; ".join(f"{what}: {count:,}" for what, count in counts.most_common())
