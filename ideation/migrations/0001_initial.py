import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("genomes", "0001_initial"),
        ("ideagene", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="EntitySource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("phrases", "Key phrases"),
                            ("model", "Entities named by a model"),
                            ("file", "A knowledge file"),
                        ],
                        default="phrases",
                        max_length=10,
                    ),
                ),
                ("file", models.CharField(blank=True, max_length=64)),
                ("file_name", models.TextField(blank=True)),
                ("merges", models.JSONField(default=list)),
                ("ignored", models.JSONField(default=list)),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideagene.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Idea",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "variant",
                    models.CharField(
                        choices=[
                            ("full", "Full"),
                            ("core_only", "Core paper only"),
                            ("no_entities", "No entities"),
                            ("no_references", "No references"),
                            ("random_entities", "Random entities"),
                            ("lineage", "Lineage"),
                        ],
                        max_length=20,
                    ),
                ),
                ("model_id", models.TextField()),
                ("training_cutoff", models.DateField(null=True)),
                ("take", models.PositiveIntegerField(default=0)),
                ("rounds", models.PositiveSmallIntegerField(default=3)),
                ("searches_services", models.BooleanField(default=True)),
                ("pauses", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[("writing", "Writing"), ("paused", "Paused"), ("done", "Done")],
                        default="writing",
                        max_length=10,
                    ),
                ),
                ("sources", models.JSONField(null=True)),
                ("endings", models.JSONField(default=dict)),
                ("is_steered", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "lineage",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="genomes.lineage"
                    ),
                ),
                (
                    "paper",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="ideas", to="genomes.paper"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="ideas", to="ideagene.project"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ideas",
                        to="ideagene.modelrun",
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideagene.member"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IdeaDraft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stage", models.CharField(max_length=10)),
                ("round", models.PositiveSmallIntegerField()),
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
                ("source_detail", models.TextField()),
                ("given", models.JSONField(default=dict)),
                ("is_cut_off", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "builds_on",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ideation.ideadraft",
                    ),
                ),
                (
                    "idea",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="drafts", to="ideation.idea"
                    ),
                ),
                (
                    "revises",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ideation.ideadraft",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="idea",
            name="experiment",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideation.ideadraft"
            ),
        ),
        migrations.AddField(
            model_name="idea",
            name="method",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideation.ideadraft"
            ),
        ),
        migrations.AddField(
            model_name="idea",
            name="problem",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideation.ideadraft"
            ),
        ),
        migrations.CreateModel(
            name="DraftReview",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("criterion", models.CharField(max_length=40)),
                ("score", models.PositiveSmallIntegerField(null=True)),
                ("feedback", models.TextField(blank=True)),
                ("cause", models.CharField(blank=True, max_length=20)),
                ("rubric_version", models.PositiveIntegerField(default=0)),
                (
                    "draft",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="reviews", to="ideation.ideadraft"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="NamedEntities",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=32)),
                ("model_id", models.TextField()),
                ("prompt", models.TextField()),
                ("entities", models.JSONField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="named_entities",
                        to="ideagene.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="NoveltyCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("searched", models.JSONField()),
                ("papers", models.JSONField()),
                (
                    "draft",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="novelty", to="ideation.ideadraft"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rubric",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stage", models.CharField(max_length=10)),
                ("criterion", models.CharField(max_length=20)),
                ("version", models.PositiveIntegerField()),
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
                ("learnt_from", models.PositiveIntegerField(null=True)),
                ("learnt_papers", models.JSONField(default=list)),
                ("is_active", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideagene.member"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="rubrics", to="ideagene.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RubricTrial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model_id", models.TextField()),
                ("constant", models.PositiveSmallIntegerField()),
                ("items", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "rubric",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="trials", to="ideation.rubric"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Steer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stage", models.CharField(max_length=10)),
                ("note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "about",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ideation.ideadraft",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideagene.member"
                    ),
                ),
                (
                    "idea",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="steers", to="ideation.idea"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="ideadraft",
            name="steer",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="drafts", to="ideation.steer"
            ),
        ),
        migrations.CreateModel(
            name="Authorship",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="authorships", to="ideagene.member"
                    ),
                ),
                (
                    "paper",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="authorships", to="genomes.paper"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("paper", "member"), name="one_authorship_per_member")],
            },
        ),
        migrations.AddConstraint(
            model_name="idea",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("state", "done"), _negated=True),
                    models.Q(("experiment__isnull", False), ("method__isnull", False), ("problem__isnull", False)),
                    _connector="OR",
                ),
                name="a_finished_idea_has_three_stages",
            ),
        ),
        migrations.AddConstraint(
            model_name="draftreview",
            constraint=models.UniqueConstraint(fields=("draft", "criterion"), name="one_review_per_criterion"),
        ),
        migrations.AddConstraint(
            model_name="draftreview",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("cause", ""), ("score__isnull", False), ("score__range", (1, 5))),
                    models.Q(("score", None), models.Q(("cause", ""), _negated=True)),
                    _connector="OR",
                ),
                name="a_review_has_a_score_or_a_cause",
            ),
        ),
        migrations.AddConstraint(
            model_name="namedentities",
            constraint=models.UniqueConstraint(
                fields=("project", "digest", "model_id", "prompt"), name="one_naming_per_text"
            ),
        ),
        migrations.AddConstraint(
            model_name="rubric",
            constraint=models.UniqueConstraint(
                fields=("project", "stage", "criterion", "version"), name="one_rubric_per_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="rubric",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_active", True)),
                fields=("project", "stage", "criterion"),
                name="one_active_rubric",
            ),
        ),
    ]
