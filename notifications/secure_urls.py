from urllib.parse import urlsplit

LOOPBACK = {"127.0.0.1", "localhost", "::1"}


def is_secure(url: str) -> bool:
    """Whether nobody on the network could read what is sent to it."""
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in LOOPBACK and "\\" not in url
    return is_local or (parts.scheme == "https" and bool(parts.hostname))
