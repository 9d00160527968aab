"""The race as it happens on a floor: many phones, several server processes, two workers."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from claims.swaps.too_late import TAKEN
from tests.support.installation import free_port, phone_number
from tests.support.searching import EXAMPLES

NURSES, ROUNDS = 50, EXAMPLES // 3


class Race:
    def __init__(self, installation, twilio, *, nurses, rounds, processes):
        self.installation, self.twilio = installation, twilio
        second_port = free_port()
        self.sites = [installation.url, f"http://127.0.0.1:{second_port}"]
        installation.serve("--processes", processes)
        installation.serve("--processes", processes, port=second_port)
        installation.open_floor(nurses=nurses + 1, shifts=rounds)
        self.phones = installation.everyone_signed_in()

    def post(self, shift_id):
        self.twilio.messages.clear()
        return self.installation.post(self.phones["Nurse 0"], shift_id)

    def tap(self, number, nurse, **options):
        phone, site = self.phones[f"Nurse {nurse}"], self.sites[nurse % 2]
        return phone.post(f"/postings/{number}/claim/", site=site, **options)

    def reply(self, number, nurse):
        sms = self.twilio.receive(phone_number(nurse), f"TAKE {number}")
        return self.twilio.forward(sms, self.installation.url)

    def run(self, claims):
        gate = threading.Barrier(len(claims))

        def on_the_gun(claim):
            gate.wait(60)
            return claim()

        with ThreadPoolExecutor(len(claims)) as threads:
            responses = list(threads.map(on_the_gun, claims))
        self.installation.wait_for_texts()
        return responses

    def winner(self, shift_id):
        """Return the winner's phone, after checking that nobody else won or was confirmed."""
        [(holder, taker)] = self.installation.query(
            "SELECT holder.phone, taker.phone FROM roster_shift shift"
            " JOIN staff_person holder ON holder.id = shift.holder_id"
            " JOIN claims_posting posting ON posting.shift_id = shift.id"
            " JOIN claims_claim claim ON claim.posting_id = posting.number"
            " JOIN staff_person taker ON taker.id = claim.taker_id WHERE shift.id = %s",
            shift_id,
        )
        assert [sms.to for sms in self.twilio.sent if "Confirmed" in sms.body] == [holder]
        assert taker == holder
        return holder


def test_fifty_nurses_tap_at_once_again_and_again(installation, twilio):
    race = Race(installation, twilio, nurses=NURSES, rounds=ROUNDS, processes=2)
    for shift_id in installation.shift_ids():
        number = race.post(shift_id)

        responses = race.run([partial(race.tap, number, n) for n in range(1, NURSES + 1)])

        assert {response.status_code for response in responses} == {302}
        texted = sorted(sms.to for sms in twilio.sent)
        assert texted == [phone_number(0), race.winner(shift_id)]


def test_twenty_claim_at_once_by_web_and_by_text(installation, twilio):
    race = Race(installation, twilio, nurses=20, rounds=3, processes=1)
    on_the_web, by_text = range(1, 11), range(11, 21)
    for shift_id in installation.shift_ids():
        number = race.post(shift_id)

        responses = race.run(
            [partial(race.tap, number, n, follow=True) for n in on_the_web]
            + [partial(race.reply, number, n) for n in by_text]
        )

        assert {response.status_code for response in responses} == {200}
        winner = race.winner(shift_id)
        for nurse, response in enumerate(responses, start=1):
            texts = twilio.texts_to(phone_number(nurse))
            if phone_number(nurse) == winner:
                assert len(texts) == 1
            elif nurse in on_the_web:
                assert (TAKEN in response.text, texts) == (True, [])
            else:
                assert [TAKEN in text for text in texts] == [True]
