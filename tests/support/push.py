"""A push service on loopback, with the browsers behind it. It decrypts what it gets."""

import json
import secrets
import threading
from base64 import urlsafe_b64decode, urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from py_vapid import Vapid

# How each service answers a push that is signed with another key than the subscription's.
WRONG_KEY_ANSWERS = {
    "FCM": (403, b"The VAPID credentials do not correspond to those of the subscription."),
    "Mozilla": (401, b'{"code": 401, "errno": 109}'),
    "Apple": (400, b'{"reason": "VapidPkHashMismatch"}'),
}


class Device:
    def __init__(self, service):
        self.path, self.auth = f"/{secrets.token_hex(8)}", secrets.token_bytes(16)
        self.key = ec.generate_private_key(ec.SECP256R1())
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.subscription = {
            "endpoint": service.url + self.path,
            "p256dh": urlsafe_b64encode(point).decode().rstrip("="),
            "auth": urlsafe_b64encode(self.auth).decode().rstrip("="),
        }
        self.status, self.meanwhile, self.pushes = 201, lambda: None, []
        self.server_key = None  # the one that it subscribed with, if a test says
        self.wrong_key_answer = WRONG_KEY_ANSWERS["FCM"]

    @property
    def shown(self):
        return [push["notification"]["body"] for push in self.pushes]


class PushService(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.devices, self.paths = f"http://127.0.0.1:{self.server_port}", {}, []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def new_device(self):
        device = Device(self)
        return self.devices.setdefault(device.path, device)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.append(self.path)
        device = self.server.devices[self.path]
        sealed = self.rfile.read(int(self.headers["Content-Length"]))
        device.meanwhile()
        claims = json.loads(urlsafe_b64decode(self.headers["Authorization"].split(".")[1] + "=="))
        is_ours = Vapid.verify(self.headers["Authorization"]) and claims["aud"] == self.server.url
        status, body = device.status if is_ours else 403, b""
        if device.server_key and not self.headers["Authorization"].endswith(device.server_key):
            status, body = device.wrong_key_answer
        if status == 201:
            opened = http_ece.decrypt(sealed, private_key=device.key, auth_secret=device.auth)
            device.pushes.append(json.loads(opened) | {"headers": self.headers})
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
