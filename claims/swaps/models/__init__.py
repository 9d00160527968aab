from claims.swaps.models.absences import CallOff, CallOffQuerySet, LateArrival, UnreadText
from claims.swaps.models.away import Away, AwayQuerySet, Volunteer
from claims.swaps.models.claims import (
    STANDING,
    Claim,
    ClaimQuerySet,
    Trade,
    TradeQuerySet,
    next_number,
    undoable,
)
from claims.swaps.models.filling import LABEL_LENGTH, Bid, RecordLine
from claims.swaps.models.forgotten import ForgottenText
from claims.swaps.models.incentives import Incentive, Portion, share_of, total
from claims.swaps.models.offers import ON_CURRENT_TERMS, Offer
from claims.swaps.models.postings import LIVE, NOTE_LENGTH, Posting, PostingQuerySet

__all__ = [
    "LABEL_LENGTH",
    "LIVE",
    "NOTE_LENGTH",
    "ON_CURRENT_TERMS",
    "STANDING",
    "Away",
    "AwayQuerySet",
    "Bid",
    "CallOff",
    "CallOffQuerySet",
    "Claim",
    "ClaimQuerySet",
    "ForgottenText",
    "Incentive",
    "LateArrival",
    "Offer",
    "Portion",
    "Posting",
    "PostingQuerySet",
    "RecordLine",
    "Trade",
    "TradeQuerySet",
    "UnreadText",
    "Volunteer",
    "next_number",
    "share_of",
    "total",
    "undoable",
]
