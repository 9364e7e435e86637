"""A reading as lines of text, for a command to print."""

from collections.abc import Iterator

from ideation.paper_drafts.reading.report import ReadingReport

_LEFT_OUT = {"no_text": "it has neither genes nor a text", "failed": "it has no genes, and none could be drafted"}
_STATUSES = {
    "open": "open",
    "unsure": "open as far as is known",
    "addressed": "no longer open",
    "unknown": "not in the atlas",
}


def describe_reading(report: ReadingReport) -> Iterator[str]:
    cost = f" ({report['cost']['text']})" if report["cost"] else ""
    yield f"What {report['model']} reads in it, for {report['tokens']:,} tokens{cost}. Nobody has checked this."
    yield from (f"Failed ({stage}): {message}" for stage, message in report["failures"].items())
    if report["genes"]:
        yield "\nIts genes"
    new = "new" if report["diff"] else "not in the library"
    for gene in report["genes"]:
        origin = " ".join(filter(None, [new if gene["id"] in report["new"] else gene["origin"], gene["donor"]]))
        yield f"{gene['id']:>3}  {gene['role']}: {gene['content']}" + (f"  [{origin}]" if origin else "")
        if alike := gene["alike"]:
            yield f"     Like a gene of “{alike['title']}”: {alike['content']}"
    for parent in report["parents"]:
        if parent["left_out"]:
            yield f"\n“{parent['title']}” is left out of the diff: {_LEFT_OUT[parent['left_out']]}."
    yield from _describe_diff(report)
    if pes := report["pes"]:
        dimensions = ", ".join(f"{name} {value:.0f}" for name, value in pes["dimensions"].items())
        yield f"\nPES {pes['pes']:.0f}, by this one judge: {dimensions}."
        yield from filter(None, [pes["reason"]])
        yield from (f"{cap['reason']} At most: {cap['limits']}." for cap in pes["caps"])
        if pes["share_read"] < 1:
            yield f"The judge had room for {pes['share_read']:.0%} of the draft."


def _describe_diff(report: ReadingReport) -> Iterator[str]:
    if not (diff := report["diff"]):
        return
    yield f"\nThe diff: {diff['dynamics'].replace('_', ' ')}, driver {diff['driver']}, ecology {diff['ecology']}."
    yield from filter(None, [diff["rationale"]])
    for parent in (each for each in report["parents"] if each["genes"]):
        yield f"From “{parent['title']}” [paper {parent['paper']}]"
        for gene in parent["genes"]:
            targets = f" → {', '.join(map(str, gene['targets']))}" if gene["targets"] else ""
            yield f"     {gene['role']}: {gene['content']}  [{gene['fate']}{targets}]"
    answered = [each for each in report["limitations"] if each["answered_by"]]
    yield "\nThe limitations that it answers" if answered else "\nIt answers no limitation of its parents."
    for each in answered:
        yield f"     {each['content']}  [{_STATUSES[each['status']]}; by {', '.join(map(str, each['answered_by']))}]"
