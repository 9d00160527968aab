"""oidc-provider-mock on loopback, with a way to make it say the wrong thing."""

import json
import threading
import warnings
from base64 import urlsafe_b64decode, urlsafe_b64encode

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
        """She leaves for the provider and signs in there. This is where it sends her."""
        there = browser.get(start)["Location"]
        answer = requests.post(there, {"sub": subject} | form, allow_redirects=False, timeout=30)
        return answer.headers["Location"]

    def sign_in(self, browser, subject, start="/signin/hospital/", **form):
        """Returns the words of the page that she ends on."""
        return words(browser.get(self.way_back(browser, subject, start, **form), follow=True))

    def _tamper(self, response):
        if self.overrides and response.is_json and "id_token" in response.json:
            header, claims, signature = response.json["id_token"].split(".")
            claims = json.loads(urlsafe_b64decode(claims + "==")) | self.overrides
            claims = urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
            token = {"id_token": f"{header}.{claims}.{signature}"}
            response.data = json.dumps(response.json | token)
        return response


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass
