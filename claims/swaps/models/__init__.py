from claims.swaps.models.away import Away, AwayQuerySet, Volunteer
from claims.swaps.models.filling import LABEL_LENGTH, Bid, Incentive, RecordLine
from claims.swaps.models.forgotten import ForgottenText
from claims.swaps.models.postings import (
    LIVE,
    NOTE_LENGTH,
    ON_CURRENT_TERMS,
    STANDING,
    Claim,
    ClaimQuerySet,
    Offer,
    Posting,
    PostingQuerySet,
    Trade,
    TradeQuerySet,
    next_number,
)

__all__ = [
    "LABEL_LENGTH",
    "LIVE",
    "NOTE_LENGTH",
    "ON_CURRENT_TERMS",
    "STANDING",
    "Away",
    "AwayQuerySet",
    "Bid",
    "Claim",
    "ClaimQuerySet",
    "ForgottenText",
    "Incentive",
    "Offer",
    "Posting",
    "PostingQuerySet",
    "RecordLine",
    "Trade",
    "TradeQuerySet",
    "Volunteer",
    "next_number",
]
