"""This module recognizes replies such as "Thanks!" and "OK", which acknowledge a text.

An answer to one would read as if something had gone wrong. But a thumbs-up on an offer may be meant
as a claim, so its sender must still be told how to claim.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from claims.messages.actions import acknowledge
from claims.messages.models import StaffMessage
from claims.staff.models import Person
from claims.swaps.absences import texts as absences
from claims.swaps.filling.bid_texts import HELD
from claims.swaps.texts.approvals import REQUEST, STILL_WAITING
from claims.swaps.texts.postings import OFFERS
from claims.swaps.trades.texts import TRADE_OFFER
from notifications.channels.sms.inbox import Received
from notifications.questions import texts_tried
from notifications.terms import STAFF_MESSAGE
from shiftswap.sms.answers import ANSWER_KINDS, ROUNDING
from shiftswap.sms.reading import LONGEST_REPLY, words_in

# Our answers are included, because most of them say what to reply.
ASKS_FOR_A_REPLY = {
    *(*OFFERS, HELD, REQUEST, STILL_WAITING, TRADE_OFFER),
    *(absences.ALERT, absences.STILL_WAITING, *ANSWER_KINDS),
}
THANKS = frozenset(
    {"THANKS", "THANK", "THANKYOU", "THX", "THNX", "TY", "TYSM", "GRACIAS", "APPRECIATE"}
)
FILLER = frozenset({"YOU", "U", "SO", "VERY", "MUCH", "A", "LOT", "IT", "I", "AGAIN", "MANY"})
OK, YES = frozenset({"OK", "OKAY", "K", "KK", "GOT"}), frozenset({"YES", "YEP", "YUP"})
AGREEMENT = frozenset(
    {
        *(*OK, *YES, "GREAT", "PERFECT", "AWESOME", "COOL", "NICE", "YAY"),
        *("SOUNDS", "GOOD", "WILL", "DO", "SEE", "THEN", "THERE", "NOTED"),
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


class FollowUp(Enum):
    NOTHING = auto()
    INSTRUCTIONS = auto()
    PASS_ON = auto()


class Acknowledgment(NamedTuple):
    words: frozenset[str] = frozenset()
    quoted: str = ""  # the start of the text that a reaction is to
    agrees: bool = True  # The reply says more than thanks.


def read_acknowledgment(body: str, *, signed: str) -> Acknowledgment | None:
    """Read a reply that only acknowledges a text. `signed` is the sender's name."""
    body = body[:LONGEST_REPLY]
    if reaction := _REACTION.match(body):
        quoted = reaction["quoted"][:QUOTE_COMPARED].rstrip('”"… ')
        is_doubtful = _DOUBTFUL.search(body[: reaction.start("quoted")])
        return None if is_doubtful else Acknowledgment(quoted=quoted)
    words = frozenset(words_in(body.upper())) - set(words_in(signed.upper()))
    if _DOUBTFUL.search(body) or not words <= THANKS | FILLER | AGREEMENT:
        return None
    agrees = bool(words & AGREEMENT or _FRIENDLY.search(body))
    return Acknowledgment(words, agrees=agrees) if agrees or words & THANKS else None


def is_reaction(body: str) -> bool:
    return bool(_REACTION.match(body[:LONGEST_REPLY]))


def take_acknowledgment(reply: Received, sender: Person, read: Acknowledgment) -> FollowUp:
    """Acknowledge the messages that the reply may be to, and return what else it needs."""
    texts = texts_tried(reply.phone, starting=read.quoted)
    last_kind = texts.values_list("kind", flat=True).first()
    if last_kind == STAFF_MESSAGE and read.words & YES:
        return FollowUp.PASS_ON  # The message may have asked, "Can anyone stay late?"
    has_messages = False
    if last_kind == STAFF_MESSAGE or read.words & OK:
        sent = texts.filter(kind=STAFF_MESSAGE, expires_at__gt=reply.now)
        topics = sent.filter(created_at__lte=reply.sent_at + ROUNDING).values_list(
            "topic", flat=True
        )
        has_messages = acknowledge(
            by=sender, message_ids=[StaffMessage.id_of(topic) for topic in topics]
        )
    only_informs = last_kind and last_kind not in ASKS_FOR_A_REPLY
    is_settled = only_informs or not read.agrees or (has_messages and last_kind in ANSWER_KINDS)
    return FollowUp.NOTHING if is_settled else FollowUp.INSTRUCTIONS
