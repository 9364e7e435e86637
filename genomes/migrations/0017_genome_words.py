"""Give each genome that has genes the words by which a search finds it."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from ideagene.db.transactions import batches
from ideagene.grouping import group_by_key
from ideagene.text import distinct_words


def fill(apps: Any, schema_editor: Any) -> None:
    genes, evidence, words = (apps.get_model("genomes", name) for name in ("Gene", "Evidence", "GenomeWords"))
    for ids in batches(list(genes.objects.order_by("genome_id").values_list("genome_id", flat=True).distinct())):
        rows = [
            *genes.objects.filter(genome__in=ids).values_list("genome", "content", "constraints"),
            *evidence.objects.filter(gene__genome__in=ids).values_list("gene__genome", "quote", "label"),
        ]
        texts = group_by_key((pk, text) for pk, *some in rows for text in some)
        words.objects.bulk_create(words(genome_id=pk, search_key=distinct_words(texts[pk])) for pk in ids)


class Migration(migrations.Migration):
    dependencies = [("genomes", "0016_prompt_versions")]

    operations = [
        migrations.CreateModel(
            name="GenomeWords",
            fields=[
                (
                    "genome",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="genomes.genome",
                    ),
                ),
                ("search_key", models.TextField()),
            ],
        ),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
