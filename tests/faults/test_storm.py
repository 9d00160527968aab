"""STORM=long runs it with every real wait, in about ten minutes. STORM_SEED varies it."""

import json
import os
import re
from collections import Counter, defaultdict
from datetime import date
from itertools import product

from tests.faults.storm import LENGTHS, NURSES, Storm, attempt_id
from tests.support.installation import eventually, phone_number

LENGTH = LENGTHS[os.environ.get("STORM", "short")]
SEED = int(os.environ.get("STORM_SEED", "1"))
# Bad news of these came after a later text had been tried, so they could not go again.
OVERTAKEN = """
SELECT text.id FROM notifications_message text
JOIN notifications_attempt own ON own.message_id = text.id AND own.number = text.tries
JOIN notifications_message later ON later.recipient = text.recipient AND later.id > text.id
JOIN notifications_attempt next ON next.message_id = later.id AND next.started_at > own.started_at
"""
# A late report can show that a lost text arrived after all, so its last status is not enough.
NOTE_EACH_LOSS = """
CREATE TABLE losses (message_id bigint);
CREATE FUNCTION note_loss() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN INSERT INTO losses VALUES (NEW.id); RETURN NULL; END';
CREATE TRIGGER note_loss AFTER UPDATE OF status ON notifications_message
FOR EACH ROW WHEN (NEW.status IN ('failed', 'unknown')) EXECUTE FUNCTION note_loss()
"""
RESTATED_WITHOUT_A_LOSS = """
SELECT key FROM notifications_message WHERE kind = 'restatement'
AND split_part(key, '/', 1) NOT IN (SELECT 'lost:' || message_id FROM losses)
"""


def test_every_text_is_accounted_for_after_a_storm(installation, twilio):
    storm = Storm(installation, twilio, length=LENGTH, seed=SEED)
    installation.query(NOTE_EACH_LOSS)

    storm.blow()
    storm.die_down()

    kinds = Counter(
        kind for (kind,) in installation.query("SELECT kind FROM notifications_message")
    )
    swaps, replies = LENGTH.swaps, len(storm.replies)
    undone = dict.fromkeys(["undone", "uncovered"], storm.undone)
    assert installation.query(RESTATED_WITHOUT_A_LOSS) == []
    del kinds["restatement"]
    assert kinds == {"confirmation": swaps, "covered": swaps, "answer": replies, **undone}
    texts_leave_everyone_believing_the_schedule(storm)
    print(f"\n{kinds.total()} texts, {twilio.requests} calls: {dict(account_for_texts(storm))}")

    # Recovered: with no help, a new text gets through and the alarm is off.
    assert [process.poll() for process in [storm.site, *storm.workers]] == [None] * 3
    storm.reply()
    number = storm.replies[-1].body.split()[1]
    eventually(lambda: any(f"no shift number {number}." in sms.body for sms in twilio.sent))
    eventually(lambda: installation.readiness().ok)

    assert all(json.loads(line)["event"] for line in installation.log.splitlines())
    assert "+1202555" not in installation.log


def texts_leave_everyone_believing_the_schedule(storm):
    """Or else the board tells the charge nurse to phone them about that shift."""
    roster = {
        date.fromisoformat(row["start"][:10]): row["name"] for row in storm.installation.roster()
    }
    flagged = storm.installation.query(
        "SELECT recipient, body FROM notifications_message "
        "WHERE status IN ('failed', 'unknown') AND NOT superseded AND NOT handled"
    )
    arrived = [(sms.to, sms.body) for sms in storm.twilio.sent if sms.status != "failed"]
    told_by_text = 0
    for (day, holder), number in product(roster.items(), range(NURSES)):
        about = f"{day:%a %b} {day.day} "
        own, for_the_board = (
            [body for to, body in texts if to == phone_number(number) and about in body]
            for texts in (arrived, flagged)
        )
        believes = bool(re.search("You work|your shift again", own[-1])) if own else number == 0
        assert believes == (holder == f"Nurse {number}") or for_the_board, own
        told_by_text += bool(own and not for_the_board)
    assert told_by_text > len(roster) / 2


def account_for_texts(storm):
    """Holds our record of each text against what reached a phone. Returns a tally of outcomes."""
    query, fickle = storm.installation.query, storm.fickle
    text_of = dict(query("SELECT id::text, message_id FROM notifications_attempt"))
    refused = {text_of[attempt_id(sms)] for sms in fickle.refused_for_good}
    overtaken = {text for (text,) in query(OVERTAKEN)}
    arrived = defaultdict(list)
    for sms in storm.twilio.sent:
        if sms.status != "failed":
            arrived[text_of[attempt_id(sms)]].append(sms)

    outcomes = Counter()
    texts = query(
        "SELECT id, status, importance = 'essential' OR in_outage, superseded "
        "FROM notifications_message"
    )
    for text, status, may_go_twice, superseded in texts:
        copies = arrived[text]
        if status in {"sent", "delivered"}:
            assert copies, f"text {text} is lost: it is on record as {status}"
        elif status == "dropped":
            assert superseded, f"text {text} was dropped, though nothing replaced it"
        elif status == "failed":
            assert text in refused | overtaken, f"text {text} was given up without cause"
        else:
            assert status == "unknown", f"text {text} ended as {status}"
        if len(copies) > 1:
            left_no_trace = not copies[0].listed and copies[0].sid not in fickle.heard_of
            assert (len(copies), may_go_twice, left_no_trace) == (2, True, True), (
                f"{text} is doubled"
            )
            outcomes["sent twice, as documented"] += 1
        outcomes[status] += 1
    return outcomes
