import unicodedata

from shiftswap.staff.refusals import Refusal

REASON_LENGTH = 200


def tidy(typed: str) -> str:
    """One line, single spaces, and none of the invisible characters that pasting brings."""
    composed = unicodedata.normalize("NFC", typed)
    return " ".join("".join(c for c in composed if c.isprintable() or c.isspace()).split())


def read_name(typed: str, *, what: str, longest: int) -> str:
    name = tidy(typed)
    if not name:
        raise Refusal(f"The {what} is missing.")
    if len(name) > longest:
        raise Refusal(f"The {what} is longer than {longest} characters.")
    return name


def read_reason(typed: str) -> str:
    return read_name(typed, what="reason", longest=REASON_LENGTH) if tidy(typed) else ""


def name_key(name: str) -> str:
    """Equal for two spellings of one name: “Lopez, Maria” and “maria lopez”."""
    last, comma, first = tidy(name).replace("’", "'").casefold().partition(",")
    return f"{first.strip()} {last.strip()}" if comma else last
