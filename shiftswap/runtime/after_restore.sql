-- This runs in the transaction that loads a backup, so no worker sees the data without it.
-- It comes before the migrations, and so must suit the tables of every release.

DO $$ BEGIN
    IF EXISTS (SELECT FROM django_migrations WHERE app || '.' || name <> ALL({known_migrations})) THEN
        RAISE EXCEPTION 'It was made by a newer ShiftSwap. Upgrade this one first.';
    END IF;
END $$;

INSERT INTO notifications_restore VALUES (clock_timestamp());

-- No old text is sent. Essential texts appear on the board, where a person can follow them up.
UPDATE notifications_message
SET status = CASE importance WHEN 'essential' THEN 'failed' ELSE 'dropped' END,
    reason = {before_restore},
    body = CASE WHEN secret THEN '' ELSE body END
WHERE status IN ('queued', 'sending', 'unknown');
UPDATE notifications_attempt SET check_at = NULL WHERE check_at IS NOT NULL;
DELETE FROM pgqueuer WHERE entrypoint NOT IN ('timers', 'unhurried');
UPDATE pgqueuer SET status = 'queued', queue_manager_id = NULL WHERE status = 'picked';
DELETE FROM notifications_hold;
DELETE FROM notifications_worker;

-- Someone may have been locked out since, or have reset a calendar link that leaked.
-- A new password ends a person's sign-in links and recovery code.
DELETE FROM django_session;
UPDATE staff_person SET password = '!' || gen_random_uuid(), feed_token = gen_random_uuid();
DO $$ BEGIN
    IF to_regclass('notifications_subscription') IS NOT NULL THEN
        DELETE FROM notifications_subscription;
    END IF;
    -- A token may have been revoked since, or a webhook removed.
    IF to_regclass('hospital_token') IS NOT NULL THEN
        UPDATE hospital_token SET revoked_at = now() WHERE revoked_at IS NULL;
        UPDATE notifications_endpoint SET stopped_for = 'A backup was restored.';
    END IF;
    -- These rows describe the server and the folder that the backup came from.
    IF to_regclass('runtime_backup') IS NOT NULL THEN
        DELETE FROM runtime_backup;
        UPDATE runtime_timeline SET number = NULL;
        UPDATE notifications_failover SET compare_at = NULL;
    END IF;
END $$;

-- People still have numbers that the lost database gave out. The jump grows by the second, so
-- restoring the same backup again does not reuse the numbers of the first restore either.
SELECT setval(
    pg_get_serial_sequence('claims_posting', 'number'),
    nextval(pg_get_serial_sequence('claims_posting', 'number')) + 100000
        + (SELECT coalesce(abs(extract(epoch FROM now() - max(at))), 0)::bigint FROM staff_event)
);
