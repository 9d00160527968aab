"""These checks are about push notifications. The checks on texts cover them too."""

from collections import defaultdict

from benchmarks.soak.checks.findings import Findings, Tally, grouped
from benchmarks.soak.evidence import Evidence

# A change reads a person's subscriptions a little after the time that is on its texts.
MARGIN_SECONDS = 10
LOST = {"failed", "dropped", "unknown"}


def news_is_pushed_to_its_reader(evidence: Evidence) -> Findings:
    """News about someone's shifts goes to each of their browsers, and to nobody else's."""
    owners, browsers = evidence.owners(), grouped(evidence.browsers, "owner")
    keys = {text.key for text in evidence.texts}
    for text in evidence.texts:
        key, is_push, _ = text.key.partition("/push:")
        written_for, at = key.rpartition("/")[2], text.created_at.timestamp()
        # A key ends with its reader's phone number, or with their id if it is for a message.
        reader = int(written_for) if written_for.isdigit() else owners.get(written_for)
        if is_push and reader != owners.get(text.recipient):
            yield f"Push {text.id} was written for someone other than its browser's owner."
        if not is_push and key.startswith("event:") and text.importance == "essential":
            for browser in browsers[reader]:
                if browser.subscribed_at < at < browser.unsubscribed_at - MARGIN_SECONDS:
                    if f"{key}/{browser.address}" not in keys:
                        yield f"Text {text.id} has no push to {browser.address}."
                    yield Tally("texts with their push")
    yield Tally("browsers", len(evidence.browsers))


def lost_pushes_are_texted(evidence: Evidence) -> Findings:
    """If a push took a text's place and reached no browser, the text must go after all."""
    siblings = defaultdict(list)
    for text in evidence.texts:
        if "/push:" in text.key:
            siblings[text.key.partition("/push:")[0]].append(text)
    for first, *others in siblings.values():
        if first.channel == "sms":
            yield Tally("texted after a lost push")
        elif first.fallback_phone:
            pushes = first, *others
            if all(push.status in LOST and not push.superseded for push in pushes):
                yield f"Push {first.id} reached no browser, and was not texted: {first.reason}"
            yield Tally("pushes in place of a text")
