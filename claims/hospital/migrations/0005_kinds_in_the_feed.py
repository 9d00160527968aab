from django.db import migrations

WITH_KINDS = """
CREATE OR REPLACE FUNCTION record_revisions(wholes bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hospital_revision (unit_id, whole_id, version, at, pieces)
    SELECT unit.id, whole.id, unit.version, clock_timestamp(), (
        SELECT coalesce(jsonb_agg(
            jsonb_build_array(id, holder_id, role_id, starts_at, ends_at, kind)
            ORDER BY starts_at, id
        ), '[]')
        FROM roster_shift WHERE (id = whole.id OR piece_of = whole.id) AND cancelled_at IS NULL
    )
    FROM roster_shift whole JOIN staff_unit unit ON unit.id = whole.unit_id
    WHERE whole.id = ANY(wholes) ORDER BY whole.id
    ON CONFLICT (whole_id, version) DO UPDATE SET pieces = excluded.pieces;
END $$;

CREATE OR REPLACE FUNCTION record_changed_shifts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM record_revisions(ARRAY(SELECT coalesce(piece_of, id) FROM (
        SELECT id, piece_of, holder_id, role_id, starts_at, ends_at, cancelled_at, kind FROM became
        EXCEPT
        SELECT id, piece_of, holder_id, role_id, starts_at, ends_at, cancelled_at, kind FROM was
    ) AS changed));
    RETURN NULL;
END $$;
"""


class Migration(migrations.Migration):
    dependencies = [("hospital", "0004_revision_unit"), ("roster", "0011_kinds")]
    operations = [migrations.RunSQL([WITH_KINDS])]
