from notifications.carrier.flow import ping_heartbeat
from notifications.carrier.pacing import release_texts
from notifications.carrier.polling import poll_replies, poll_statuses, settle_unknown_texts
from notifications.carrier.probing import ask_silent_carriers
from notifications.delivery import send_text
from notifications.pruning import prune_queue, prune_texts
from notifications.sweep import sweep

JOBS = [
    send_text,
    release_texts,
    sweep,
    ask_silent_carriers,
    settle_unknown_texts,
    poll_statuses,
    poll_replies,
    ping_heartbeat,
    prune_queue,
    prune_texts,
]
