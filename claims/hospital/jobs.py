from claims.hospital.webhooks import feed_webhooks

JOBS = [feed_webhooks]
