"""A run fails if it leaves something out, or if a fault has no outage to explain it."""

import json

import pytest

from benchmarks.soak import logs, report
from benchmarks.soak.journal import DATABASE, DONE, REFUSED, Journal, Outage
from benchmarks.soak.sites import Sites, Unanswered
from tests.soak.story import NOW, a_claim
from tests.support.installation import free_port


def test_a_kind_of_action_that_never_worked_fails_the_soak():
    evidence = a_claim()
    evidence.journal.note("claim", DONE, seconds=1)
    evidence.journal.note("post", REFUSED, seconds=1)

    gaps = report.print_actions(evidence, seconds=1)

    assert [any(f": {kind}." in gap for gap in gaps) for kind in ["claim", "post"]] == [False, True]


@pytest.mark.parametrize(("polls", "is_enough"), [(3, True), (4, False)])
def test_two_in_five_actions_must_be_changes(polls, is_enough, capsys):
    evidence = a_claim()
    for kind, outcome in [("claim", DONE), ("claim", REFUSED), *[("poll", DONE)] * polls]:
        evidence.journal.note(kind, outcome, seconds=1)

    gaps = report.print_actions(evidence, seconds=1)

    assert any("were changes" in gap for gap in gaps) != is_enough
    assert "and 1 of those succeeded" in capsys.readouterr().out


def test_a_request_that_fails_is_a_fault_unless_its_site_is_out():
    journal, port = Journal(), free_port()
    sites = Sites([port], journal)
    with journal.outage(port):
        sites.ask_once("GET", "/")
    assert not journal.faults

    with pytest.raises(Unanswered):
        sites.ask("GET", "/")
    assert len(journal.faults) == 1


def test_a_logged_error_is_a_fault_unless_the_database_was_out():
    journal = Journal()
    line = json.dumps({"at": NOW.isoformat(), "level": "error", "event": "job failed"})
    assert list(logs.faults_in(line, journal))

    journal.outages.append(Outage(DATABASE, began=NOW.timestamp() - 1))
    assert not list(logs.faults_in(line, journal))
