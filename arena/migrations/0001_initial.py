import django.db.models.deletion
import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("genomes", "0001_initial"),
        ("ideagene", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Proposal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "setting",
                    models.CharField(
                        choices=[("question", "Question"), ("library", "Library"), ("lineage", "Lineage")],
                        max_length=10,
                    ),
                ),
                ("content", models.TextField()),
                ("text", models.TextField()),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("person", "Person"),
                            ("model", "Model"),
                            ("import", "Import"),
                            ("simulation", "Simulation"),
                        ],
                        max_length=10,
                    ),
                ),
                ("source_detail", models.TextField(blank=True)),
                ("self_naming", models.TextField(blank=True)),
                ("is_withdrawn", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="PesPacket",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_current", models.BooleanField(default=True)),
                ("panel", models.JSONField()),
                ("material", models.JSONField(null=True)),
                ("dynamics", models.CharField(blank=True, max_length=20)),
                ("gates", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "proposal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="pes_packets", to="arena.proposal"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Battle",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "left",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="arena.proposal"
                    ),
                ),
                (
                    "right",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="arena.proposal"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("title", models.TextField()),
                ("text", models.TextField()),
                ("domain", models.TextField(blank=True)),
                ("criterion", models.TextField(blank=True)),
                (
                    "lineage",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="genomes.lineage",
                    ),
                ),
                (
                    "paper",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questions",
                        to="genomes.paper",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="questions", to="ideagene.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="proposal",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="proposals", to="arena.question"
            ),
        ),
        migrations.CreateModel(
            name="System",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("model_id", models.TextField(blank=True)),
                ("authors", models.ManyToManyField(related_name="systems", to="ideagene.member")),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="systems", to="ideagene.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="proposal",
            name="system",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="proposals", to="arena.system"
            ),
        ),
        migrations.CreateModel(
            name="Commission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "setting",
                    models.CharField(
                        choices=[("question", "Question"), ("library", "Library"), ("lineage", "Lineage")],
                        max_length=10,
                    ),
                ),
                ("seed", models.PositiveIntegerField()),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.question"
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="arena.system"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelVote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model_id", models.TextField()),
                ("left_first", models.JSONField()),
                ("right_first", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "battle",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="model_votes", to="arena.battle"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideagene.modelrun"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("battle", "model_id"), name="one_vote_per_model")],
            },
        ),
        migrations.CreateModel(
            name="PesJudgment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model_id", models.TextField()),
                ("prompt", models.TextField()),
                ("subscores", models.JSONField()),
                ("is_parent_plausible", models.BooleanField()),
                (
                    "verdict",
                    models.CharField(
                        choices=[("accept", "Accept"), ("redundant", "Redundant"), ("conflict", "Conflict")],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField()),
                ("is_abridged", models.BooleanField(default=False)),
                ("share_read", models.FloatField(default=1)),
                ("is_simulated", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "packet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="judgments", to="arena.pespacket"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("packet", "model_id"), name="one_judgment_per_judge")],
            },
        ),
        migrations.AddConstraint(
            model_name="pespacket",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)), fields=("proposal",), name="one_current_packet"
            ),
        ),
        migrations.AddConstraint(
            model_name="battle",
            constraint=models.UniqueConstraint(
                django.db.models.functions.comparison.Least("left", "right"),
                django.db.models.functions.comparison.Greatest("left", "right"),
                name="one_battle_per_pair",
            ),
        ),
        migrations.AddConstraint(
            model_name="battle",
            constraint=models.CheckConstraint(
                condition=models.Q(("left", models.F("right")), _negated=True), name="a_battle_has_two_proposals"
            ),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_question_per_key"),
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_system_per_name"),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_withdrawn", False)),
                fields=("question", "system", "setting"),
                name="one_live_proposal",
            ),
        ),
    ]
