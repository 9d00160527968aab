from django.db import migrations

APPEND_ONLY = """
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON staff_auditentry
FOR EACH ROW EXECUTE FUNCTION refuse_to_rewrite_history();
"""
WHAT_THE_HISTORY_HAS = """
INSERT INTO staff_auditentry (at, topic, by_id, unit, says, "values", address)
SELECT at, topic, actor_id, unit.name, summary, '{}', ''
FROM staff_event event JOIN staff_unit unit ON unit.id = unit_id JOIN (VALUES
    ('access', ARRAY['granted', 'invited', 'link_issued', 'recovery_code', 'member_added',
                     'member_changed', 'member_left', 'member_returned']),
    ('merge', ARRAY['people_merged']),
    ('settings', ARRAY['copied', 'need_removed', 'needs_changed', 'overtime_plan', 'role_changed',
                       'rules_changed', 'unit_added', 'unit_changed'])
) AS topics (topic, kinds) ON kind = ANY(kinds)
ORDER BY event.id
"""


class Migration(migrations.Migration):
    dependencies = [("staff", "0009_identity_and_audit")]
    operations = [migrations.RunSQL(APPEND_ONLY), migrations.RunSQL(WHAT_THE_HISTORY_HAS)]
