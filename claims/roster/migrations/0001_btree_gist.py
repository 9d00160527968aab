from django.contrib.postgres.operations import BtreeGistExtension
from django.db import migrations


class Migration(migrations.Migration):
    initial = True

    # Lets one exclusion constraint compare a holder for equality and her hours for overlap.
    operations = [BtreeGistExtension()]
