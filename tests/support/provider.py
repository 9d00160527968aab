"""oidc-provider-mock on loopback, with Entra's habits and a way to say the wrong thing."""

import json
import threading
import warnings
from base64 import urlsafe_b64decode, urlsafe_b64encode
from urllib.parse import parse_qsl, urlsplit

import requests
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.support.floor import words


class Provider:
    def __init__(self):
        with warnings.catch_warnings(record=True):  # authlib forces its own to be shown
            import oidc_provider_mock  # slow to load, and few tests need it

        app = oidc_provider_mock.app(require_nonce=True)
        app.after_request(self._tamper)
        self.overrides = {}  # of the claims in each ID token
        self.max_age = None  # as the last sign-in asked for
        self.server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def knows(self, subject, **claims):
        requests.put(f"{self.url}/users/{subject}", json=claims, timeout=30).raise_for_status()

    def way_back(self, browser, subject, start="/signin/hospital/", **form):
        """Sign in at the provider, and return the address that it redirects to."""
        there = browser.get(start)["Location"]
        asked = dict(parse_qsl(urlsplit(there).query))
        self.max_age = asked.get("max_age")
        answer = requests.post(there, {"sub": subject} | form, allow_redirects=False, timeout=30)
        back = answer.headers["Location"]
        # The mock leaves the state out of a denial, where RFC 6749 requires it.
        return back if "state=" in back else f"{back}&state={asked['state']}"

    def sign_in(self, browser, subject, start="/signin/hospital/", **form):
        """Return the words of the page that sign-in ends on."""
        return words(browser.get(self.way_back(browser, subject, start, **form), follow=True))

    def _tamper(self, response):
        if response.is_json and "id_token" in response.json:
            header, claims, signature = response.json["id_token"].split(".")
            claims = self._as_entra_has_them(json.loads(urlsafe_b64decode(claims + "==")))
            claims = {k: v for k, v in (claims | self.overrides).items() if v is not None}
            claims = urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
            token = {"id_token": f"{header}.{claims}.{signature}"}
            response.data = json.dumps(response.json | token)
        return response

    def _as_entra_has_them(self, claims):
        """Entra backdates `iat` by five minutes, and cuts `exp` to fit any `max_age`."""
        issued_at = claims["iat"]
        expires_at = claims["exp"] if self.max_age is None else issued_at + int(self.max_age)
        return claims | {"iat": issued_at - 300, "exp": expires_at}


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass
