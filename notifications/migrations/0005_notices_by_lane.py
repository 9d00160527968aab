"""The queue's notices name the lane that changed, so that the others need not wake."""

from django.db import migrations

# PGQueuer's own notice, with one more key. PostgreSQL sends a transaction's equal notices once.
BY_LANE = """
CREATE FUNCTION lane_changed() RETURNS TRIGGER AS $$
BEGIN
    PERFORM pg_notify('ch_pgqueuer', json_build_object(
        'channel', 'ch_pgqueuer',
        'operation', lower(TG_OP),
        'sent_at', now(),
        'table', TG_TABLE_NAME,
        'type', 'table_changed_event',
        'lane', coalesce(NEW.entrypoint, OLD.entrypoint)
    )::text);
    RETURN NULL;
END;
$$ LANGUAGE plpgsql;

DROP TRIGGER tg_pgqueuer_changed ON pgqueuer;
CREATE TRIGGER tg_pgqueuer_changed AFTER INSERT OR UPDATE OR DELETE ON pgqueuer
FOR EACH ROW EXECUTE FUNCTION lane_changed();
"""

FOR_ALL = """
DROP FUNCTION lane_changed CASCADE;
CREATE TRIGGER tg_pgqueuer_changed AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON pgqueuer
EXECUTE FUNCTION fn_pgqueuer_changed();
"""


class Migration(migrations.Migration):
    dependencies = [("notifications", "0004_pace_and_push")]

    operations = [migrations.RunSQL([BY_LANE], [FOR_ALL])]
