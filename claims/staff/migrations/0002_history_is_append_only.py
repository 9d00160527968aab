from django.db import migrations

APPEND_ONLY = """
CREATE FUNCTION refuse_to_rewrite_history() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'The history is append-only';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON staff_event
FOR EACH ROW EXECUTE FUNCTION refuse_to_rewrite_history();
"""


class Migration(migrations.Migration):
    dependencies = [("staff", "0001_initial")]

    operations = [migrations.RunSQL([APPEND_ONLY])]
