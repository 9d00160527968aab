"""These helpers reach the people, postings and texts that release c0081a3 left in its dump."""

import csv
import json
from collections import Counter

from cryptography.hazmat.primitives.asymmetric import ec

from claims.swaps.models import Away, Bid, Claim, Posting
from notifications.models import Endpoint, Message, Subscription
from tests.support.floor import DAY, Program
from tests.support.hospital import who_is_in
from tests.support.twilio import OUR_NUMBER, Sms
from tests.upgrade.conftest import Release

RELEASE = Release("c0081a3")
FACTS = RELEASE.facts
NUMBERS, TEXT_IDS = FACTS["numbers"], FACTS["texts"]
OUTBOX = {message["id"]: message for message in FACTS["outbox"]}


def connect_stand_ins(floor, push_service, receiver):
    """Point stored addresses at this test's servers, and return the push devices by owner."""
    floor.twilio.messages += [
        Sms(
            text["to"],
            OUR_NUMBER,
            text["body"],
            sid=text["sid"],
            fields={"StatusCallback": text["url"]},
        )
        for text in FACTS["at_twilio"]
    ]
    Endpoint.objects.update(url=receiver.url)
    devices = {}
    for name, stored in FACTS["devices"].items():
        device = devices[name] = push_service.devices[stored["path"]] = push_service.new_device()
        device.key = ec.derive_private_key(int(stored["private_key"], 16), ec.SECP256R1())
        device.auth = bytes.fromhex(stored["auth_secret"])
        subscription = Subscription.objects.filter(endpoint__endswith=stored["path"])
        subscription.update(endpoint=push_service.url + stored["path"])
    return devices


def run_outbox_chores(floor):
    floor.work("sweep", "settle_unknown_texts")


def new_texts(floor):
    return floor.twilio.sent[len(FACTS["at_twilio"]) :]


def old_texts_sent(floor):
    """Count how often each text in the dump has gone to Twilio since the dump was taken."""
    old_texts = {(message["recipient"], message["body"]) for message in OUTBOX.values()}
    return Counter(
        (sms.to, sms.body) for sms in new_texts(floor) if (sms.to, sms.body) in old_texts
    )


def new_messages(person):
    return Message.objects.filter(recipient=person.phone).exclude(pk__in=OUTBOX)


def text_status(label):
    return Message.objects.get(pk=TEXT_IDS[label]).status


def waiting_webhook_delivery():
    [body] = [
        message["body"]
        for message in OUTBOX.values()
        if (message["channel"], message["status"]) == ("webhook", "queued")
    ]
    return json.loads(body)


def posting(label):
    return Posting.with_trades.get(pk=NUMBERS[label])


def claim_on(label):
    return Claim.objects.get(posting=NUMBERS[label])


def bids_on(label):
    bids = Bid.objects.filter(posting=NUMBERS[label]).select_related("person")
    return {bid.person.name.split()[0]: bid.status for bid in bids}


def away(label):
    return Away.objects.get(pk=FACTS["away"][label])


def works(floor, person, day, hours=DAY, unit=None):
    shifts = (unit or floor.unit).shifts.standing()
    return shifts.filter(holder=person, **floor.span(day, hours)._asdict()).exists()


def days_off(person):
    return sorted(person.leave.values_list("day", flat=True))


def browser_with_session(floor, session):
    browser = floor.browser()
    browser.cookies["sessionid"] = FACTS[session]
    return browser


def use_link(floor):
    browser = floor.browser()
    browser.post(FACTS["link"])
    return who_is_in(browser)


def use_recovery_code(floor):
    browser = floor.browser()
    browser.post("/signin/recover/", {"code": FACTS["recovery_code"]})
    return who_is_in(browser)


def api_client(token):
    return Program(headers={"Authorization": f"Bearer {FACTS['tokens'][token]}"})


def changes_path(floor):
    return f"/api/v1/units/{floor.unit.pk}/changes"


def ids_of(items):
    return [item["id"] for item in items]


def read_csv(text, columns):
    rows = csv.DictReader(text.removeprefix("\ufeff").splitlines())
    return [[row[column] for column in columns] for row in rows]
