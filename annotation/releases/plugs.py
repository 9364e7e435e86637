from annotation.releases import (
    bundles,
    gate,
    genomes,
    gold,
    igbench,
    judgments,
    making,
    reading,
    reliability,
    schemas,
    splits,
    tables,
)
from annotation.releases.draft import SECTIONS
from genomes.importing.readers import BUNDLES, Bundle
from ideagene.jobs.running import TASKS


def register() -> None:
    # Each reads what the earlier ones wrote.
    SECTIONS.add("gold", gold.write)
    SECTIONS.add("judgments", judgments.write)
    SECTIONS.add("genomes", genomes.write)
    SECTIONS.add("agreement", reliability.write)
    SECTIONS.add("audit", gate.write)
    SECTIONS.add("splits", splits.write)
    SECTIONS.add("tables", tables.write)
    SECTIONS.add("ig-bench", igbench.write)
    SECTIONS.add("schemas", schemas.write)
    BUNDLES.add("IdeaGene releases", Bundle(bundles.holds_release, reading.read))
    TASKS.add(making.TASK, making.release_job)
