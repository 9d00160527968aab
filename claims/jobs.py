from claims.timers.expiry import expire_posting
from claims.timers.offers import send_offers
from claims.timers.reminders import remind_taker
from claims.timers.summary import arm_summaries, summary_due
from claims.timers.warnings import warn_untaken

JOBS = [expire_posting, send_offers, warn_untaken, remind_taker, arm_summaries, summary_due]
