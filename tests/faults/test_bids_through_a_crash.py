import csv

from tests.support.installation import eventually, phone_number, weeks_ahead

CLOSE_NOW = """
UPDATE claims_posting SET phase_ends_at = now();
UPDATE pgqueuer SET execute_after = now() WHERE headers ->> 'job' = 'decide_bids'
"""
BLOCKED = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'claims_claim'::regclass"
NO_OFFERS = "UPDATE staff_person SET wants_offers = false"  # they go or wait by the time of day
LONG_DEAD = "UPDATE pgqueuer SET heartbeat = now() - interval '1 hour' WHERE status = 'picked'"


def test_the_senior_hand_wins_once_though_the_worker_is_killed_at_the_close(installation, twilio):
    installation.serve("--no-worker", "--processes", 1)
    installation.open_floor(nurses=1, shifts=1)
    staff = [f"Nurse {n},{phone_number(n)},RN,nurse,{2024 - n}-01-01" for n in range(1, 5)]
    charge = f"Nurse 0,{phone_number(0)},RN,charge,"
    installation.load("import_staff", ["name,phone,role,access,hire_date", charge, *staff])
    installation.run("configure_unit", "4 West", "--order", "seniority", "--bid-minutes", "30")
    installation.query(NO_OFFERS)
    phones = installation.everyone_signed_in()
    hours = {"day": weeks_ahead(3), "start": "07:00", "end": "19:00", "role": 1}
    phones["Nurse 0"].post("/units/1/vacancies/new/", hours)
    [(number,)] = installation.query("SELECT number FROM claims_posting")
    phones["Nurse 1"].post(f"/postings/{number}/claim/")
    for nurse, word in [(2, "TAKE"), (4, "NO"), (3, "TAKE")]:
        twilio.forward(twilio.receive(phone_number(nurse), f"{word} {number}"), installation.url)
    # A text cut off by the kill would hold back her next for a minute, to keep them in order.
    worker = installation.start("worker")
    installation.wait_for_texts()

    with installation.connect() as in_its_way:
        in_its_way.execute("LOCK claims_claim IN SHARE MODE")  # so it dies having won the UPDATE
        installation.query(CLOSE_NOW)
        eventually(lambda: installation.query(BLOCKED))
        installation.kill(worker)
    installation.query(LONG_DEAD)
    installation.start("worker")

    eventually(lambda: any("Confirmed" in sms.body for sms in twilio.sent))
    assert [sms.to for sms in twilio.sent if "Confirmed" in sms.body] == [phone_number(3)]
    assert installation.roster()[-1]["name"] == "Nurse 3"
    record = csv.DictReader(
        phones["Nurse 0"].get(f"/postings/{number}/record.csv").text.splitlines()
    )
    said = [(row["what"], row["name"][-1:]) for row in record]
    for once in [("raised a hand", nurse) for nurse in "123"] + [("declined", "4"), ("won", "3")]:
        assert said.count(once) == 1
