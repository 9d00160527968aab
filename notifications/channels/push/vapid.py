"""The VAPID key identifies us to push services.

It is derived from the secret key, so that every process has the same key.
"""

import time
from base64 import urlsafe_b64encode
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.crypto import salted_hmac

HOUR = 3600


def public_key() -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    key = _signer(settings.SECRET_KEY).public_key
    point = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_b64encode(point).decode().rstrip("=")


def authorization(endpoint: str) -> dict[str, str]:
    """Return the authorization header. Apple asks that it be renewed at most once an hour."""
    url, hour = urlsplit(endpoint), int(time.time()) // HOUR
    return dict(_signed(f"{url.scheme}://{url.netloc}", hour, settings.SECRET_KEY))


@lru_cache(maxsize=64)
def _signed(service: str, hour: int, secret: str) -> dict[str, str]:
    site = f"https://{urlsplit(settings.PUBLIC_URL).hostname}"
    return dict(_signer(secret).sign({"aud": service, "sub": site, "exp": (hour + 12) * HOUR}))


@lru_cache(maxsize=1)
def _signer(secret: str) -> Any:
    # These are imported here to save memory in a process that never pushes.
    from cryptography.hazmat.primitives.asymmetric import ec
    from py_vapid import Vapid

    seed = salted_hmac("web push", "", secret=secret, algorithm="sha256").digest()
    # 31 bytes are always below the curve's order.
    key = ec.derive_private_key(int.from_bytes(seed[:31]), ec.SECP256R1())
    return Vapid(key, conf={"no-strict": True})
