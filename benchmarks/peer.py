"""IdeaGene beside Label Studio, each on its default SQLite set-up, on the same pairs of papers with overlap 2.

    python -m benchmarks.peer LINEAGES LABEL_STUDIO [--write] [--items N] [--browser-only]

LINEAGES is a folder of IG-Bench lineage files. LABEL_STUDIO is the `label-studio` program, in an environment of its own
with its bytecode compiled. `--write` puts the table into docs/measurements.md. It needs Linux and Chromium.
`--browser-only` is a quicker run that leaves out the rows which need the large project.

A shared machine's speed varies from minute to minute. So the tools take turns in the browser, with one annotator and
with sixteen, and the median turn counts.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.parts import load, manual
from benchmarks.parts.ideagene_site import IdeaGene
from benchmarks.parts.label_studio_site import CALLS_OUT, LabelStudio

Tool = IdeaGene | LabelStudio
Figures = dict[str, float]
TURNS = 3
# How many are timed in each turn.
SUBMITS, CYCLES = 10, 50
QUERIES_AIM = 20
# Name, heading, format, and the ratio aimed for.
ROWS = [
    ("cycle", "Submit and get the next item, median", "{:.1f} ms", 30),
    ("rate", "16 annotators at once", "{:.1f} cycles/s", 50),
    ("export", "Export of every item", "{:.1f} s", 10),
    ("bytes", "Labelling screen with a cold cache", "{:,.0f} kB", 50),
    ("screen", "Submit to next item shown in Chromium, median", "{:.0f} ms", 8),
    ("start", "First start to first page", "{:.1f} s", 8),
    ("memory", "Idle memory after a restart", "{:.0f} MB", 2),
]
QUERY_ROWS = {
    "first": "Queries in a cycle, median: an item's first answer",
    "settling": "Queries in a cycle, median: an answer that makes gold",
}
# It ends when the frame that shows another item has been painted.
_WATCH = """() => {
    const shown = () => SHOWN, before = shown();
    window.taken = new Promise((done) => addEventListener("click", ({timeStamp}) => {
        const look = () => shown() && shown() !== before
            ? setTimeout(() => done(performance.now() - timeStamp))
            : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, {once: true, capture: true}));
}"""


def measure(tools: list[Tool], lineages: Path, items: int, *, browser_only: bool) -> list[Figures]:
    figures = {tool: started(tool) for tool in tools}

    def in_turns(take: Callable[[Tool], Figures]) -> None:
        turns = [{tool: take(tool) for tool in tools} for _ in range(TURNS)]
        for tool in tools:
            figures[tool] |= {name: median(turn[tool][name] for turn in turns) for name in turns[0][tool]}

    for tool in tools:
        tool.open(lineages, items // 10)
        if isinstance(tool, IdeaGene):
            # The second person gets the items that the first one answered, and agrees.
            figures[tool] |= {name: tool.queries_in_a_cycle() for name in QUERY_ROWS}
    in_turns(in_browser)
    if browser_only:
        return list(figures.values())
    for tool in tools:
        tool.open(lineages, items)
    one = {tool: tool.annotators(1)[0] for tool in tools}
    in_turns(lambda tool: {"cycle": 1000 * median(load.alone(one[tool], CYCLES))})
    team = {tool: tool.annotators(16) for tool in tools}
    in_turns(lambda tool: {"rate": load.together(team[tool])[0]})
    return [figures[tool] | exported(tool, items) for tool in tools]


def started(tool: Tool) -> Figures:
    seconds = tool.start()
    tool.server.stop()
    tool.start()
    return {"start": seconds, "memory": tool.server.megabytes()}


def exported(tool: Tool, items: int) -> Figures:
    tool.prepare_export()
    # A fresh process, so that the peak is the export's.
    tool.server.stop()
    tool.start()
    files: list[bytes] = []
    seconds = load.timed(lambda: files.append(tool.export()))
    answers = tool.answers_by_item(files[0])
    assert len(answers) == items
    return {
        "export": seconds,
        "peak": tool.server.megabytes("VmHWM"),
        "answers": sum(answers),
        "too_many": sum(number > 2 for number in answers),
    }


def in_browser(tool: Tool) -> Figures:
    cookies, path = tool.screen()
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell"),
            args=[only_loopback, "--disable-background-networking"],
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.context.add_cookies([{"name": n, "value": v, "url": tool.server.url} for n, v in cookies.items()])
        sizes: list[float] = []
        network = page.context.new_cdp_session(page)
        network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
        network.send("Network.enable")
        network.send("Network.setBlockedURLs", {"urls": [CALLS_OUT]})
        page.goto(tool.server.url + path)
        page.wait_for_function(f"() => {tool.SHOWN}")
        page.wait_for_timeout(1000)
        return {"bytes": sum(sizes) / 1000, "screen": median(submit(tool, page) for _ in range(SUBMITS))}


def submit(tool: Tool, page: Page) -> float:
    tool.fill_in(page)
    # People pause before they submit, so whatever the last change set off is over.
    page.wait_for_timeout(1000)
    page.evaluate(_WATCH.replace("SHOWN", tool.SHOWN))
    page.click(tool.SUBMIT)
    return float(page.evaluate("window.taken"))


def table(theirs: Figures, ours: Figures) -> str:
    lines = ["| | Label Studio | IdeaGene | Ratio | Aim |", "|---|---|---|---|---|"]
    for name, heading, shape, aim in (row for row in ROWS if row[0] in ours):
        ratio = ours[name] / theirs[name] if name == "rate" else theirs[name] / ours[name]
        verdict = f"{aim}×" if ratio >= aim else f"{aim}×, missed"
        lines.append(
            f"| {heading} | {shape.format(theirs[name])} | {shape.format(ours[name])} | {ratio:.1f}× | {verdict} |"
        )
    for name, heading in QUERY_ROWS.items():
        verdict = f"{QUERIES_AIM}" if ours[name] <= QUERIES_AIM else f"{QUERIES_AIM}, missed"
        lines.append(f"| {heading} | | {ours[name]:.0f} | | {verdict} |")
    for name, heading in [
        ("too_many", "Items with more answers than the overlap"),
        ("answers", "Answers in the export"),
        ("peak", "Peak memory during the export, MB"),
    ]:
        if name in ours:
            lines.append(f"| {heading} | {theirs[name]:,.0f} | {ours[name]:,.0f} | | |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lineages", type=Path)
    parser.add_argument("label_studio", type=Path)
    parser.add_argument("--items", type=int, default=20_000, help="the browser gets a tenth of them")
    extent = parser.add_mutually_exclusive_group()
    extent.add_argument("--write", action="store_true")
    extent.add_argument("--browser-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tools: list[Tool] = [
            LabelStudio(Path(folder, "theirs"), options.label_studio.absolute()),
            IdeaGene(Path(folder, "ours")),
        ]
        try:
            figures = measure(tools, options.lineages, options.items, browser_only=options.browser_only)
        finally:
            for tool in tools:
                tool.server.stop()
    manual.show("peer", table(*figures), write=options.write)


if __name__ == "__main__":
    main()
