from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0006_bulk_texts"),
    ]

    operations = [
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField()),
                ("secret", models.TextField()),
                ("delivered_at", models.DateTimeField(null=True)),
                ("trouble", models.TextField(blank=True)),
                ("stopped_for", models.TextField(blank=True)),
            ],
        ),
    ]
