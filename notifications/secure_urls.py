from urllib.parse import urlsplit

LOOPBACK = {"127.0.0.1", "localhost", "::1"}


def is_secure(url: str) -> bool:
    """Return whether data sent to this URL is safe from being read on the network."""
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in LOOPBACK and "\\" not in url
    return is_local or (parts.scheme == "https" and bool(parts.hostname))
