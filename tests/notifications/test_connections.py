import ssl
import subprocess

from tests.support.floor import FRI, SUN


def test_a_connection_is_reused_in_a_burst_but_not_after_standing_idle(floor, twilio):
    floor.claim(floor.denise, floor.post(floor.maria, FRI))
    floor.work()
    assert (twilio.requests, twilio.connections) == (2, 1)

    floor.wait(minutes=1)
    floor.claim(floor.linh, floor.post(floor.maria, SUN))
    floor.work()

    assert (twilio.requests, twilio.connections) == (4, 2)


def test_a_certificate_that_is_not_trusted_means_certainly_not_sent(
    floor, twilio, confirmation, status, settings, tmp_path
):
    self_signed = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=proxy -keyout key -out cert"
    subprocess.run(self_signed.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    twilio.stop()
    twilio.start(tls)
    settings.TWILIO_API_BASE_URL = twilio.url

    floor.work()

    assert (status(confirmation), twilio.requests) == ("queued", 0)
