"""What the Publish form sends, for a file and for a draft in the grid alike."""

from collections.abc import Mapping
from typing import TypedDict

from django.http import QueryDict

from claims.planning.plan import OFFER_OPEN, SKIP_UNINVITED


class Sent(TypedDict):
    answers: dict[str, str]
    seen: str


def as_sent(fields: QueryDict, answers: Mapping[str, str]) -> Sent:
    """Her answers so far with the form's ticks, and the fingerprint of the preview that she saw."""
    ticks = {one: fields.get(one, "") for one in (SKIP_UNINVITED, OFFER_OPEN)}
    return {"answers": {**answers, **ticks}, "seen": fields.get("seen", "never previewed")}
