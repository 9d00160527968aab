"""Each scheduler's private draft becomes part of the one that the unit's schedulers share."""

from django.db import migrations

# Two schedulers may have made the same change. Two open shifts that are alike are still two.
DROP_REPEATS = """
DELETE FROM roster_pencilled later USING roster_pencilled earlier
WHERE earlier.id < later.id AND earlier.unit_id = later.unit_id
  AND earlier.shift_id IS NOT DISTINCT FROM later.shift_id
  AND (
    earlier.removes AND later.removes
    OR (earlier.holder_id, earlier.role_id, earlier.starts_at, earlier.ends_at, earlier.kind, earlier.removes)
       IS NOT DISTINCT FROM
       (later.holder_id, later.role_id, later.starts_at, later.ends_at, later.kind, later.removes)
       AND (later.holder_id IS NOT NULL OR later.shift_id IS NOT NULL)
  )
"""
# A published shift can have only one edit. A removal stays, or else the first change does. Any
# other change becomes a new shift, so the grid shows what each scheduler wanted.
ONE_EDIT_FOR_EACH_SHIFT = """
UPDATE roster_pencilled SET shift_id = NULL, was_for_id = NULL, was = NULL
WHERE shift_id IS NOT NULL AND id NOT IN (
    SELECT DISTINCT ON (shift_id) id FROM roster_pencilled ORDER BY shift_id, removes DESC, id
)
"""


class Migration(migrations.Migration):
    dependencies = [("roster", "0012_signups")]

    operations = [
        migrations.RunSQL(
            [DROP_REPEATS, ONE_EDIT_FOR_EACH_SHIFT, DROP_REPEATS], migrations.RunSQL.noop
        ),
    ]
