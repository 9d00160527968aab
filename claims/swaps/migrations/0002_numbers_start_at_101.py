from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("claims", "0001_initial")]

    # So that a stray "take 1" or "take 12" claims nothing.
    operations = [migrations.RunSQL("ALTER TABLE claims_posting ALTER number RESTART WITH 101")]
