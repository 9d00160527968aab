from django.db import migrations

TRIGGERS = """
CREATE FUNCTION record_revisions(wholes bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hospital_revision (unit_id, whole_id, version, at, pieces)
    SELECT unit.id, whole.id, unit.version, clock_timestamp(), (
        SELECT coalesce(jsonb_agg(
            jsonb_build_array(id, holder_id, role_id, starts_at, ends_at) ORDER BY starts_at, id
        ), '[]')
        FROM roster_shift WHERE (id = whole.id OR piece_of = whole.id) AND cancelled_at IS NULL
    )
    FROM roster_shift whole JOIN staff_unit unit ON unit.id = whole.unit_id
    WHERE whole.id = ANY(wholes) ORDER BY whole.id
    ON CONFLICT (whole_id, version) DO UPDATE SET pieces = excluded.pieces;
END $$;

CREATE FUNCTION record_new_shifts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM record_revisions(ARRAY(SELECT coalesce(piece_of, id) FROM added));
    RETURN NULL;
END $$;

CREATE FUNCTION record_changed_shifts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM record_revisions(ARRAY(SELECT coalesce(piece_of, id) FROM (
        SELECT id, piece_of, holder_id, role_id, starts_at, ends_at, cancelled_at FROM became
        EXCEPT
        SELECT id, piece_of, holder_id, role_id, starts_at, ends_at, cancelled_at FROM was
    ) AS changed));
    RETURN NULL;
END $$;

CREATE TRIGGER feed_new AFTER INSERT ON roster_shift REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION record_new_shifts();
CREATE TRIGGER feed_changed AFTER UPDATE ON roster_shift
REFERENCING OLD TABLE AS was NEW TABLE AS became
FOR EACH STATEMENT EXECUTE FUNCTION record_changed_shifts();
"""
# So that a feed read from its beginning gives the whole schedule.
SHIFTS_SO_FAR = "SELECT record_revisions(ARRAY(SELECT coalesce(piece_of, id) FROM roster_shift))"


class Migration(migrations.Migration):
    dependencies = [("hospital", "0001_initial"), ("roster", "0006_wishes_and_days_off")]
    operations = [migrations.RunSQL([TRIGGERS]), migrations.RunSQL(SHIFTS_SO_FAR)]
