from django.db import migrations, models

# A piece takes the date of the earliest piece of its shift. The limit leaves out a piece that was
# later moved to another day.
FROM_THE_WHOLE_SHIFT = """
UPDATE roster_shift shift SET workday = (
    CASE WHEN piece_of IS NULL THEN starts_at ELSE (
        SELECT min(piece.starts_at) FROM roster_shift piece
        WHERE piece.piece_of = shift.piece_of
            AND piece.starts_at > shift.starts_at - interval '24 hours'
    ) END AT TIME ZONE unit.timezone
)::date
FROM staff_unit unit WHERE unit.id = shift.unit_id;
SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [("roster", "0008_draft_shift")]

    operations = [
        migrations.AddField("shift", "workday", models.DateField(null=True)),
        migrations.RunSQL(FROM_THE_WHOLE_SHIFT, migrations.RunSQL.noop),
        migrations.AlterField("shift", "workday", models.DateField()),
    ]
