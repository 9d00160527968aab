"""An operator's first day, with the real commands and a real server."""

import json
import re

import requests

from tests.support.installation import Installation, Phone, eventually, weeks_ahead

MARIA, DENISE = "+12025550101", "+12025550102"


def test_from_an_empty_database_to_a_confirmed_swap(empty, twilio):
    empty.new_process = Installation.new_process  # from cold, as an operator starts them
    empty.serve()
    [setup_link] = re.findall(r"http\S+/setup/\S+", empty.output)
    assert "Set up your unit" in requests.get(setup_link).text

    empty.run("add_unit", "4 West", "--timezone", "America/New_York")
    staff = ["Maria Lopez,(202) 555-0101,RN,nurse", "Denise Carter,202.555.0102,RN,nurse"]
    empty.load("import_staff", ["name,phone,role,access", *staff])
    shift = f"Maria Lopez,{weeks_ahead(1)},07:00,19:00"
    empty.load("import_roster", ["name,date,start,end", shift])
    assert "Set up your unit" not in requests.get(setup_link).text
    assert twilio.sent == []

    maria, denise = (Phone(empty.run("signin_link", phone).strip()) for phone in (MARIA, DENISE))
    number = empty.post(maria, empty.roster()[0]["id"])
    assert "The shift is yours" in denise.post(f"/postings/{number}/claim/", follow=True).text

    [confirmation] = eventually(lambda: [sms for sms in twilio.sent if "Confirmed" in sms.body])
    assert confirmation.to == DENISE
    assert "Denise Carter took your" in eventually(lambda: twilio.texts_to(MARIA))[0]
    assert empty.roster()[0]["name"] == "Denise Carter"

    assert twilio.call_back(confirmation, "delivered").status_code == 204
    delivered = "SELECT kind FROM notifications_message WHERE status = 'delivered'"
    assert empty.query(delivered) == [("confirmation",)]

    for path in ["/demo/", "/demo/phones/", "/demo/become/1/"]:
        assert denise.get(path).status_code == denise.post(path).status_code == 404

    lines = [json.loads(line) for line in empty.log.splitlines()]
    assert not [line for line in lines if line["level"] == "error"]
    for private in [MARIA[2:], DENISE[2:], "Confirmed", setup_link.split("/")[-2]]:
        assert private not in empty.log


def test_site_and_worker_both_use_the_database_that_is_named(empty, twilio):
    with Installation() as elsewhere, elsewhere.database.in_use():
        url = f"postgres://shiftswap@/postgres?host={elsewhere.database.cluster}"
        empty.environment["DATABASE_URL"] = url
        empty.start("worker")  # both start on an empty database, and one migrates
        empty.serve("--no-worker", "--processes", 1)
        empty.run("add_unit", "4 West", "--timezone", "UTC")
        empty.load("import_staff", ["name,phone,role,access", f"Maria,{MARIA},RN,nurse"])

        twilio.forward(twilio.receive(MARIA, "SHIFTS"), empty.url)

        assert "No open shifts" in eventually(lambda: twilio.texts_to(MARIA))[0]
        assert elsewhere.query("SELECT name FROM staff_unit") == [("4 West",)]
        assert not empty.database.cluster.exists()
