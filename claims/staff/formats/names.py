import re
import unicodedata

from claims.staff.refusals import Code, Refusal

UNIT_NAME_LENGTH = 40
PERSON_NAME_LENGTH = 80
ROLE_NAME_LENGTH = 30
EMPLOYEE_ID_LENGTH = 40
QUALIFICATION_LENGTH = 30
REASON_LENGTH = 200
_SUFFIXES = {
    *["JR", "SR", "II", "III", "IV", "RN", "LPN", "LVN", "CNA", "PCT", "HCA", "NP", "APRN"],
    *["ADN", "BSN", "MSN", "DNP", "CCRN", "CMSRN"],
}


def tidy(typed: str) -> str:
    """Return the text on one line, with single spaces and no pasted invisible characters."""
    text = unicodedata.normalize("NFC", typed)
    if not text.isprintable():
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return " ".join(text.split())


def read_name(typed: str, *, what: str, longest: int) -> str:
    name = tidy(typed)
    if not name:
        raise Refusal(Code.BAD_INPUT, f"The {what} is missing.")
    if len(name) > longest:
        raise Refusal(Code.BAD_INPUT, f"The {what} is longer than {longest} characters.")
    return name


def read_reason(typed: str) -> str:
    return read_name(typed, what="reason", longest=REASON_LENGTH) if tidy(typed) else ""


def first_name_first(name: str) -> str:
    """Turn “Lopez, Maria” into “Maria Lopez”, but leave “Sam Bell, Jr.” unchanged."""
    last, _, first = (part.strip() for part in tidy(name).partition(","))
    words = set(re.split("[ /]", first.replace(".", "").upper()))
    is_reversed = first and "," not in first and not words <= _SUFFIXES
    return f"{first} {last}".strip() if is_reversed else tidy(name)


def name_key(name: str) -> str:
    """Return a key that is equal for two spellings of the same name."""
    return first_name_first(name).replace("’", "'").casefold()


def role_key(role: str) -> str:
    """Return a key that is equal for RN, rn and R.N.

    If those were separate roles, their nurses could not take each other's shifts.
    """
    return re.sub(r"[.\s]", "", unicodedata.normalize("NFKC", role)).casefold()
