import django.db.models.deletion
from django.db import migrations, models

# The audit entry that was written with each one says who made it.
FIND_MAKERS = """
UPDATE {table} made SET maker_id = (
    SELECT coalesce(person.merged_into_id, person.id)
    FROM staff_auditentry entry LEFT JOIN staff_person person ON person.id = entry.by_id
    WHERE entry.topic = 'token' AND starts_with(entry.says, made.made_by || {what_it_says})
    ORDER BY abs(extract(epoch FROM entry.at - made.made_at)) LIMIT 1
)
"""


class Migration(migrations.Migration):
    dependencies = [("hospital", "0002_change_feed"), ("staff", "0010_audit_is_append_only")]

    operations = [
        *(
            migrations.AddField(
                model,
                "maker",
                models.ForeignKey(
                    null=True,
                    on_delete=django.db.models.deletion.PROTECT,
                    related_name="+",
                    to="staff.person",
                ),
            )
            for model in ["token", "webhook"]
        ),
        migrations.RunSQL(
            [
                FIND_MAKERS.format(
                    table="hospital_token", what_it_says="' made the token “' || made.name || '”'"
                ),
                FIND_MAKERS.format(table="hospital_webhook", what_it_says="' added a webhook to '"),
            ],
            migrations.RunSQL.noop,
        ),
    ]
