"""A fingerprint is a short token for some values, to tell later whether they have changed."""

import hashlib


def fingerprint(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
