# The product serves this site at manual/. `mkdocs serve` shows it while you write, and `mkdocs build` writes it to site/.
site_name: IdeaGene manual
use_directory_urls: false
theme:
  name: null
  custom_dir: ideagene/manual/theme
  search_index_only: true
hooks:
  - ideagene/manual/hooks.py
watch:
  - ideagene/manual/theme
  - static
exclude_docs: __pycache__/
plugins:
  - search
markdown_extensions:
  # The content policy forbids the style attribute.
  - tables: { use_align_attribute: true }
  - toc: { anchorlink: true, toc_depth: 3 }
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start:
      - Overview: index.md
      - Tutorial: tutorial.md
      - For annotators: annotating.md
  - Run a study:
      - how-to/import-papers.md
      - how-to/write-genomes.md
      - how-to/build-lineages.md
      - how-to/invite-people.md
      - how-to/run-a-campaign.md
      - how-to/train-annotators.md
      - how-to/settle-conflicts.md
      - how-to/check-quality.md
      - how-to/mend-mistakes.md
      - how-to/consent-and-pay.md
      - how-to/release.md
  - Use the gold:
      - how-to/explore-the-atlas.md
      - how-to/place-a-draft.md
      - how-to/run-an-exam.md
      - how-to/run-an-arena.md
      - how-to/generate-ideas.md
  - Operate:
      - how-to/run-a-server.md
      - how-to/connect-a-model.md
      - how-to/back-up-and-upgrade.md
  - Reference:
      - reference/terms.md
      - reference/roles.md
      - reference/commands.md
      - reference/settings.md
      - reference/api.md
      - reference/models.md
      - reference/import-files.md
      - reference/release-files.md
      - reference/benchmark-files.md
      - reference/audit-checks.md
      - reference/limits.md
  - Methods:
      - methods/agreement.md
      - methods/library.md
      - methods/exam.md
      - methods/arena.md
      - methods/ideas.md
      - measurements.md
  - Contribute:
      - architecture.md
