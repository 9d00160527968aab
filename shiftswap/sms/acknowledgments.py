"""This module recognizes replies such as "Thanks!", which need no answer.

An answer to one would read as if something had gone wrong. But a thumbs-up on an offer may be meant
as a claim, so its sender must still be told how to claim.
"""

import re

from claims.swaps.filling.bid_texts import HELD
from claims.swaps.texts.approvals import REQUEST, STILL_WAITING
from claims.swaps.texts.postings import OFFERS
from claims.swaps.trades.texts import TRADE_OFFER
from notifications.channels.sms.inbox import Received
from notifications.questions import kind_of_last_text
from shiftswap.sms.answers import ANSWER_KINDS
from shiftswap.sms.reading import LONGEST_REPLY, words_in

# Our answers are included, because most of them say what to reply.
ASKS_FOR_A_REPLY = {*OFFERS, HELD, REQUEST, STILL_WAITING, TRADE_OFFER, *ANSWER_KINDS}
THANKS = frozenset(
    {"THANKS", "THANK", "THANKYOU", "THX", "THNX", "TY", "TYSM", "GRACIAS", "APPRECIATE"}
)
FILLER = frozenset({"YOU", "U", "SO", "VERY", "MUCH", "A", "LOT", "IT", "I", "AGAIN", "MANY"})
AGREEMENT = frozenset(
    {
        *("OK", "OKAY", "K", "KK", "GOT", "GREAT", "PERFECT", "AWESOME", "COOL", "NICE", "YAY"),
        *("SOUNDS", "GOOD", "WILL", "DO", "SEE", "THEN", "THERE", "NOTED", "YEP", "YUP", "YES"),
    }
)
# A phone that cannot send a reaction as such sends these words, with the text in quotation marks.
_REACTION = re.compile(
    r"\W*(?:Liked|Loved|Laughed at|Emphasi[sz]ed|Removed .{1,30} from|(?:Reacted )?\W{0,12}to)"
    r"\W*?[“\"]\W*(?P<quoted>.+)",
    re.DOTALL,
)
_FRIENDLY = re.compile("[👍👌🙏🙌👏💯✅✔❤♥💕💙💜😊🙂😀😁😃😍🥰🎉]|:-?\\)")
_DOUBTFUL = re.compile("[?¿👎❌🚫⛔🙅🤒🤢🤮😷]")
QUOTE_COMPARED = 40  # characters; a phone may shorten the text that it quotes


def needs_no_answer(reply: Received, *, signed: str) -> bool:
    """Return whether the reply only acknowledges a text. `signed` is the sender's name."""
    body = reply.body[:LONGEST_REPLY]
    if reaction := _REACTION.match(body):
        quoted = reaction["quoted"][:QUOTE_COMPARED].rstrip('”"… ')
        kind = kind_of_last_text(reply.phone, starting=quoted)
        is_doubtful = _DOUBTFUL.search(body[: reaction.start("quoted")])
        return _only_informs(kind) and not is_doubtful
    words = set(words_in(body.upper())) - set(words_in(signed.upper()))
    if _DOUBTFUL.search(body) or not words <= THANKS | FILLER | AGREEMENT:
        return False
    if words & AGREEMENT or _FRIENDLY.search(body):
        return _only_informs(kind_of_last_text(reply.phone))
    return bool(words & THANKS)


def _only_informs(kind: str) -> bool:
    return bool(kind) and kind not in ASKS_FOR_A_REPLY
