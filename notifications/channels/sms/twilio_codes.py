"""This module turns Twilio's statuses and error codes into reports, wherever they come from."""

from notifications.channels.base import Report, Trouble
from notifications.terms import Progress

_STATUSES = {
    "sent": Progress.SENT,
    "delivered": Progress.DELIVERED,
    "read": Progress.DELIVERED,
    "undelivered": Progress.FAILED,
    "failed": Progress.FAILED,
    "canceled": Progress.FAILED,
}

_ERRORS = {
    code: (trouble, meaning)
    for trouble, meaning, codes in [
        (Trouble.PASSING, "Twilio asked us to slow down", [20429, 30022]),
        (Trouble.PASSING, "Twilio's queue was too long", [21611, 30001, 30036]),
        (Trouble.ACCOUNT, "Twilio rejects the account SID or auth token", [20003, 20404]),
        (Trouble.ACCOUNT, "The Twilio account is suspended or unfunded", [10001, 20005, 30002]),
        (Trouble.ACCOUNT, "The Twilio account may not send texts", [20403]),
        (Trouble.ACCOUNT, "The sending number is not registered for texting", [30032, 30034]),
        (
            Trouble.ACCOUNT,
            "Twilio cannot send from this sender",
            [21212, 21606, 21659, 21660, 21701, 21703],
        ),
        (Trouble.ACCOUNT, "Twilio rejects the site's public URL", [21609]),
        (Trouble.ACCOUNT, "The Twilio account reached its daily limit", [63038]),
        # Other carriers still deliver, so this must not put every text on hold.
        (Trouble.PERMANENT, "T-Mobile's daily limit for this sender was reached", [30023, 30027]),
        (Trouble.OPTED_OUT, "This phone replied STOP", [21610]),
        (Trouble.UNCLEAR, "The Twilio account may not text this number", [21408, 21608]),
        (Trouble.PERMANENT, "The number is not a working cell phone", [21211, 21612, 21614]),
        (Trouble.PERMANENT, "The number is unknown or a landline", [30005, 30006]),
        (Trouble.PERMANENT, "The phone was off or had no signal", [30003]),
        (Trouble.UNCLEAR, "The carrier blocked the text", [30004, 30007]),
    ]
    for code in codes
}

_BY_HTTP_STATUS = {
    401: _ERRORS[20003],
    403: _ERRORS[20403],
    404: _ERRORS[20404],
    429: _ERRORS[20429],
    503: (Trouble.PASSING, "Twilio was unavailable"),
}


def read_status(*, sid: str, status: str, code: int | None) -> Report:
    """Return the report for a status. The status decides, and the error code is only a hint.

    Twilio adds new statuses and codes without notice.
    """
    progress = _STATUSES.get(status, Progress.ACCEPTED)
    if progress != Progress.FAILED:
        return Report(progress, sid)
    trouble, meaning = _ERRORS.get(code or 0, (Trouble.UNCLEAR, "The text was not delivered"))
    return Report(progress, sid, _with_code(meaning, code), trouble)


def read_refusal(*, http_status: int, code: int | None) -> Report:
    if http_status >= 500 and http_status != 503:
        return Report(Progress.UNKNOWN, detail=f"Twilio failed with HTTP {http_status}")
    fallback = _BY_HTTP_STATUS.get(http_status, (Trouble.UNCLEAR, "Twilio refused the text"))
    trouble, meaning = _ERRORS.get(code or 0, fallback)
    return Report(Progress.FAILED, None, _with_code(meaning, code), trouble)


def _with_code(meaning: str, code: int | None) -> str:
    return f"{meaning} (error {code})" if code else meaning
