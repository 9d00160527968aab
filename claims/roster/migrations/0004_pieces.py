import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Abs


def find_the_pieces(apps: Apps, schema_editor: object) -> None:
    """The first release recorded each cut as a `split`, at the moment of the move that made it."""
    shifts, events = (
        apps.get_model("roster", "Shift").objects,
        apps.get_model("staff", "Event").objects,
    )
    for cut in events.filter(kind="split").order_by("pk"):
        moves = events.filter(
            unit=cut.unit_id, at=cut.at, kind__in=["claimed", "assigned", "vacated"]
        )
        move = moves.order_by(Abs(models.F("pk") - cut.pk), "pk").first()
        if move and move.shift_id:
            whole = shifts.get(pk=move.shift_id).piece_of or move.shift_id
            shifts.filter(pk__in=[move.shift_id, cut.shift_id]).update(piece_of=whole)


class Migration(migrations.Migration):
    dependencies = [
        ("roster", "0003_shift_requires"),
        ("staff", "0004_dropped_phone"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="shift",
            name="joined_into",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="absorbed",
                to="roster.shift",
            ),
        ),
        migrations.AddField(
            model_name="shift",
            name="piece_of",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="shift",
            index=models.Index(
                condition=models.Q(("piece_of", None), _negated=True),
                fields=["piece_of"],
                name="shift_pieces",
            ),
        ),
        migrations.RunPython(find_the_pieces, migrations.RunPython.noop),
    ]
