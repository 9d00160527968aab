"""This module lists the background jobs that the swaps package defines."""

from claims.swaps.absences.alerts import watch_call_off
from claims.swaps.absences.unread_texts import prune_unread_texts
from claims.swaps.filling.awards import after_a_vacancy, decide_bids
from claims.swaps.filling.idle_offers import look_again, wake_idle_offers
from claims.swaps.filling.offers import send_offers
from claims.swaps.lifecycle import expire_posting, expire_trade
from claims.swaps.moves.pieces import rejoin_leftovers
from claims.swaps.timers.all_clear import sound_all_clear
from claims.swaps.timers.approvals import escalate_request, lapse_request
from claims.swaps.timers.reminders import remind_taker
from claims.swaps.timers.summary import arm_summaries, summary_due
from claims.swaps.timers.warnings import warn_untaken
from claims.swaps.trades.timers import tell_of_trade

JOBS = [
    expire_posting,
    expire_trade,
    send_offers,
    wake_idle_offers,
    look_again,
    decide_bids,
    after_a_vacancy,
    warn_untaken,
    sound_all_clear,
    remind_taker,
    escalate_request,
    lapse_request,
    tell_of_trade,
    arm_summaries,
    summary_due,
    rejoin_leftovers,
    watch_call_off,
    prune_unread_texts,
]
