from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0009_push_fallback"),
    ]

    operations = [
        migrations.CreateModel(
            name="Failover",
            fields=[
                ("at", models.DateTimeField(primary_key=True, serialize=False)),
                ("known_until", models.DateTimeField()),
                ("compare_at", models.DateTimeField(null=True)),
            ],
        ),
    ]
