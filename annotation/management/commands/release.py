from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from annotation.auditing.corpus import join_some
from annotation.releases import archives, builder, selection
from annotation.releases.builder import Blocked
from annotation.releases.draft import Options
from annotation.releases.shares import DEFAULT_SPLIT
from annotation.releases.warnings import find_warnings
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.projects.creation import get_project
from ideagene.text import clean_line, count_of

ERRORS_SHOWN = 20


class Command(ProductCommand):
    help = "Freeze a project's gold and write it to a folder."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        add = parser.add_argument
        add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
        add("--name", help="what readers will cite, such as v1.0")
        add("--license", metavar="LICENCE", help="for the card, such as CC-BY-4.0")
        add("--waive", metavar="REASON", help="release despite the audit's errors, and record why")
        add("--include-single", action="store_true", help="also release items with one answer")
        add("--include-full-text", action="store_true", help="also release the full texts that evidence points into")
        add("--omit-pictures", action="store_true", help="leave out the pictures of figures, tables and equations")
        add("--split", metavar="TRAIN/DEV/TEST", help=f"percentages of the gold (default: {DEFAULT_SPLIT})")
        seed_help = "sets the order in which small lineages are dealt to splits (default: 0)"
        add("--seed", type=int, metavar="N", help=seed_help)
        add("--new-splits", action="store_true", help="deal all papers afresh, if no earlier release was published")
        private_help = "write all that rests on the test split to this second folder alone"
        add("--private-test", type=Path, metavar="DIR", help=private_help)
        add("--atlas", action="store_true", help="add the atlas of the public gold, as a static site in DIR/atlas")

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        if options["waive"] is not None and not clean_line(options["waive"]):
            raise Refusal("--waive needs a reason, which the release will record.")
        if private := options["private_test"]:
            archives.check_private_destination(private, options["out"])
        else:
            archives.check_whole_destination(options["out"])
        archives.check_destination(options["out"], with_atlas=options["atlas"])
        options["private_test"] = bool(private)
        choices = {field.name: options[field.name] for field in fields(Options) if options[field.name] is not None}
        try:
            built = builder.build_release(project=project, **choices)
        except Blocked as blocked:
            shown = [f"{e['check']}, {e['id']}: {e['message']}" for e in blocked.errors[:ERRORS_SHOWN]]
            raise Refusal("\n".join([f"{blocked} (--waive REASON)", *shown])) from None
        release = builder.store_release(built, by=None)
        archives.unpack(release, options["out"])
        if release.private_part:
            archives.unpack(release.private_part, private)
        manifest, audit = built.manifest, built.manifest["audit"]
        lines = [
            f"{release} is in {options['out']}: "
            f"{count_of(manifest['gold'], 'gold item')} and {count_of(manifest['answers'], 'answer')}.",
            f"Audit: {count_of(audit['errors'], 'waived error')}, {count_of(audit['warnings'], 'warning')}.",
            *(f"Left out, {selection.LEFT_OUT_REASONS[code]}: {n:,}" for code, n in manifest["left_out"].items() if n),
            f"SHA-256 of the manifest: {release.checksum}",
        ]
        warnings = [f"Warning: {warning}" for warning in find_warnings(release)]
        if release.private_part:
            withheld = count_of(release.private_part.manifest["gold"], "more gold item")
            lines.insert(1, f"Its private part is in {private}: {withheld}. Do not publish that folder.")
            if others := archives.list_other_files(options["out"]):
                warnings.append(
                    f"Warning: {options['out']} also holds files that are not from this release: "
                    f"{join_some(others, ', ')}. Move any that could tell a test label, such as a built exam."
                )
        for warning in warnings if self.as_json else []:
            self.progress(warning)
        return Outcome(manifest, "\n".join(lines + warnings))
