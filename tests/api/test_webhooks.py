import json

import pytest
from django.core.management import CommandError
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from claims.hospital.models import Webhook
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from tests.support.certificates import private_tls
from tests.support.floor import FRI, THU
from tests.support.hospital import output_of, trail
from tests.support.installation import eventually, weeks_ahead
from tests.support.receiver import Receiver
from tests.support.refusals import refused


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


def add(receiver, *options):
    [secret] = output_of("add_webhook", receiver.url, *options).splitlines()
    return Verifier(secret)


def holders(request):
    items = json.loads(request[0])["data"]["items"]
    return [[shift["name"] for shift in change["now"]] for change in items]


def test_a_delivery_and_its_retry_verify_and_share_an_id(floor, receiver):
    posting = floor.post(floor.maria)
    verifier, receiver.status = add(receiver), 500
    floor.claim(floor.denise, posting)
    floor.work("feed_webhooks")
    [first] = receiver.requests
    assert verifier.verify(*first)["type"] == "shifts.changed"

    receiver.status = 204
    floor.wait(minutes=2)

    [_, retry] = receiver.requests
    assert verifier.verify(*retry) == json.loads(first[0])
    assert retry[1]["webhook-id"] == first[1]["webhook-id"]
    assert retry[1]["webhook-signature"] != first[1]["webhook-signature"]
    assert holders(retry) == [["Denise Carter"]]
    with pytest.raises(WebhookVerificationError):
        verifier.verify(retry[0].replace(b"Denise", b"Dennis"), retry[1])


def test_it_carries_its_own_units_changes_and_no_phone_or_reason(floor, receiver):
    add(receiver, "--unit", "4 West")
    floor.shift(floor.outsider, unit=floor.other_unit)
    shift = floor.shift(floor.maria)
    floor.work("feed_webhooks")

    record_sick_call(by=floor.grace, shift=shift, reason="Migraine")
    floor.work("feed_webhooks")

    assert [*map(holders, receiver.requests)] == [[["Maria Lopez"]], [[""]]]
    sent = b"".join(body for body, _ in receiver.requests)
    assert not [secret for secret in [b"555-", b"+1202", b"Migraine", b"sick"] if secret in sent]


@pytest.mark.parametrize("status", [302, 404, 503])
def test_after_days_of_refusals_every_change_arrives_in_order(floor, receiver, status):
    add(receiver)
    receiver.status = status
    floor.shift(floor.maria, THU)
    floor.work("feed_webhooks")
    floor.shift(floor.denise, FRI)
    floor.work("feed_webhooks")
    assert len(receiver.requests) == 1
    floor.set_clock(floor.at(THU, "05:00"))
    floor.work()
    receiver.status, receiver.requests = 200, []

    floor.work("feed_webhooks")
    floor.work("feed_webhooks")

    assert [*map(holders, receiver.requests)] == [[["Maria Lopez"], ["Denise Carter"]]]
    assert "Not delivered" not in floor.browser(floor.grace).read("/board/")


def test_410_stops_it_until_an_administrator_starts_it_again(floor, receiver):
    add(receiver)
    admin, receiver.status = floor.browser(floor.supervisor(level="admin")), 410
    floor.shift(floor.maria)
    floor.work("feed_webhooks")
    floor.work("feed_webhooks")
    page = admin.read("/house/connections/")
    assert (len(receiver.requests), "Stopped" in page) == (1, True)
    assert "hush" not in page + str(trail("token"))

    receiver.status = 204
    admin.tap(f"/house/webhooks/{Webhook.objects.get().pk}/", {"resume": ""})
    floor.work("feed_webhooks")

    assert [*map(holders, receiver.requests)] == [[["Maria Lopez"]]] * 2


def test_once_it_is_removed_even_a_retry_is_not_sent(floor, receiver):
    add(receiver)
    receiver.status = 500
    floor.shift(floor.maria)
    floor.work("feed_webhooks")

    output_of("remove_webhook", receiver.url)

    floor.wait(hours=1)
    assert len(receiver.requests) == 1
    with pytest.raises(CommandError, match="No webhook has that address"):
        output_of("remove_webhook", receiver.url)


@pytest.mark.parametrize(
    ("url", "says"),
    [("payroll", "not a web address"), ("http://payroll.example.org/", "must start https://")],
)
def test_a_bad_address_is_refused(floor, url, says):
    with refused(Code.BAD_INPUT, saying=says, by_command=True):
        output_of("add_webhook", url)


def test_receivers_that_hang_delay_no_text(installation, twilio, receiver):
    installation.open_floor(nurses=2, shifts=1)
    installation.python(
        "from django.core.management import call_command\n"
        f"for _ in range(12): call_command('add_webhook', {receiver.url!r})"
    )
    installation.serve("--processes", 1)
    phones = installation.everyone_signed_in()
    number = installation.post(phones["Nurse 0"], installation.shift_ids()[0])
    receiver.may_answer.clear()
    installation.load(
        "import_roster", ["name,date,start,end", f"Nurse 1,{weeks_ahead(3)},7:00,19:00"]
    )
    eventually(lambda: len(receiver.requests) >= 4)

    phones["Nurse 1"].post(f"/postings/{number}/claim/")

    eventually(lambda: [sms for sms in twilio.sent if "Confirmed" in sms.body])
    assert len(receiver.requests) < 12  # the rest are still waiting for a thread
    assert installation.readiness().ok


def test_a_private_certificate_is_trusted_once_the_system_trusts_it(installation, tmp_path):
    trouble = "SELECT trouble FROM notifications_endpoint WHERE trouble <> ''"
    with Receiver(private_tls(tmp_path)) as receiver, installation.database.in_use():
        installation.run("add_webhook", receiver.url)
        installation.open_floor(nurses=1, shifts=1)
        worker = installation.start("worker")
        assert "certificate is not trusted" in eventually(lambda: installation.query(trouble))[0][0]
        installation.stop(worker)

        installation.start("worker", SSL_CERT_FILE=str(tmp_path / "cert"))

        assert holders(eventually(lambda: receiver.requests)[0]) == [["Nurse 0"]]
