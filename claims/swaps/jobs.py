from claims.swaps.failovers import correct_forgotten_texts
from claims.swaps.lifecycle import expire_posting, expire_trade
from claims.swaps.timers.all_clear import sound_all_clear
from claims.swaps.timers.approvals import escalate_request, lapse_request
from claims.swaps.timers.bids import after_a_vacancy, decide_bids
from claims.swaps.timers.days_off import tell_of_days_off
from claims.swaps.timers.leftovers import rejoin_leftovers
from claims.swaps.timers.lost_texts import restate_lost_texts
from claims.swaps.timers.offers import look_again, send_offers
from claims.swaps.timers.reminders import remind_taker
from claims.swaps.timers.summary import arm_summaries, summary_due
from claims.swaps.timers.trades import tell_of_trade
from claims.swaps.timers.warnings import warn_untaken

JOBS = [
    expire_posting,
    expire_trade,
    send_offers,
    look_again,
    decide_bids,
    after_a_vacancy,
    warn_untaken,
    sound_all_clear,
    remind_taker,
    escalate_request,
    lapse_request,
    tell_of_trade,
    tell_of_days_off,
    arm_summaries,
    summary_due,
    rejoin_leftovers,
    restate_lost_texts,
    correct_forgotten_texts,
]
