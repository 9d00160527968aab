from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("claims", "0018_away_in_force_index")]

    operations = [migrations.RenameField("offer", old_name="urgent", new_name="is_uncapped")]
