from django.db import migrations

# What `createcachetable` would make, so that migrating is the only step.
CACHE = """
CREATE TABLE cache (
    cache_key varchar(255) PRIMARY KEY,
    value text NOT NULL,
    expires timestamptz NOT NULL
);
CREATE INDEX cache_expires ON cache (expires);
"""


class Migration(migrations.Migration):
    initial = True

    operations = [migrations.RunSQL(CACHE)]
