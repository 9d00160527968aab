"""Behind a TLS proxy, and through the loss of the database."""

import re
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress

import psutil
import requests

from shiftswap.runtime.data_folder import locked
from tests.support.installation import eventually, phone_number

PUBLIC = "https://shifts.example.org"
FROM_THE_PROXY = {
    "Host": "shifts.example.org",
    "X-Forwarded-Proto": "https",
    "X-Forwarded-For": "192.0.2.7",
}


@contextmanager
def frozen(installation):
    pid = (installation.database.cluster / "postmaster.pid").read_text().split()[0]
    server = psutil.Process(int(pid))
    server.suspend()
    processes = [server, *server.children()]
    try:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


def test_behind_a_tls_proxy(installation, twilio):
    installation.environment["SHIFTSWAP_PUBLIC_URL"] = PUBLIC
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING")
    installation.serve("--processes", 1)
    installation.open_floor(nurses=1, shifts=1)

    def proxied(method, path, fields=None, **headers):
        url, headers = installation.url + path, FROM_THE_PROXY | headers
        return requests.request(method, url, data=fields, headers=headers, allow_redirects=False)

    assert proxied("GET", "/", **{"X-Forwarded-Proto": "http"}).headers["Location"] == f"{PUBLIC}/"
    assert proxied("GET", "/", Host="elsewhere.example.org").status_code == 400

    for probe in ["/healthz", "/readyz"]:  # a load balancer names the target by its address
        assert (
            requests.get(installation.url + probe, headers={"Host": "192.0.2.8"}).status_code != 400
        )

    page = proxied("GET", "/signin/")
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    token = re.search(r"csrftoken=(\w+);.*Secure", page.headers["Set-Cookie"])[1]
    form = {"csrfmiddlewaretoken": token, "phone": phone_number(0)}
    cookie = {"Cookie": f"csrftoken={token}"}
    forged = proxied("POST", "/signin/", form, Origin="https://elsewhere.example.org", **cookie)
    asked = proxied("POST", "/signin/", form, Origin=PUBLIC, **cookie)
    assert (forged.status_code, asked.status_code) == (403, 302)
    assert re.search("sessionid=.*HttpOnly.*Secure", asked.headers["Set-Cookie"])

    # Twilio signs the public address, which the site never sees.
    [code] = eventually(lambda: twilio.sent)
    twilio.post = lambda url, fields, sent: proxied(
        "POST", url.removeprefix(PUBLIC), fields, **sent
    )
    assert twilio.call_back(code, "delivered").status_code == 204


def test_while_the_database_is_away_people_are_told_to_try_again(installation, twilio):
    installation.serve("--processes", 1)
    installation.open_floor(nurses=2, shifts=1)
    phones = installation.everyone_signed_in()
    claim = f"/postings/{installation.post(phones['Nurse 0'], *installation.shift_ids())}/claim/"
    denise = phones["Nurse 1"]

    with locked(installation.database.control_lock), ThreadPoolExecutor() as at_once:
        installation.database.stop("immediate")
        health = at_once.submit(denise.get, "/healthz")
        for page in [at_once.submit(denise.get, "/"), at_once.submit(denise.post, claim)]:
            assert page.result().status_code == 503
            assert "Try again in a moment" in page.result().text
        assert health.result().status_code == 503

    eventually(lambda: denise.get("/").ok)
    with ThreadPoolExecutor(12) as at_once, frozen(installation):
        pages = [at_once.submit(denise.get, "/") for _ in range(12)]
        assert denise.get("/healthz").text == "The database is not answering.\n"
        first_answered = next(as_completed(pages)).result()
        assert first_answered.status_code == 503

    eventually(lambda: denise.get("/").ok and denise.get("/healthz").ok)
    assert "The shift is yours" in denise.post(claim, follow=True).text
    eventually(lambda: [sms for sms in twilio.sent if "Confirmed" in sms.body])


def test_sigterm_lets_a_claim_in_flight_finish(installation):
    server = installation.serve("--no-worker", "--processes", 1)
    installation.open_floor(nurses=2, shifts=1)
    phones = installation.everyone_signed_in()
    number = installation.post(phones["Nurse 0"], *installation.shift_ids())

    with ThreadPoolExecutor() as thread, installation.connect() as in_the_way:
        in_the_way.execute("SELECT FROM staff_unit FOR UPDATE")
        tap = thread.submit(phones["Nurse 1"].post, f"/postings/{number}/claim/")
        eventually(lambda: installation.query("SELECT 1 FROM pg_locks WHERE NOT granted"))
        server.terminate()
        time.sleep(1)

    assert (tap.result().status_code, server.wait(timeout=40)) == (302, 0)
    assert installation.roster()[0]["name"] == "Nurse 1"
