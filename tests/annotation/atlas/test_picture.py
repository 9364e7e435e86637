import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from django.template.loader import render_to_string
from django.utils import translation

from annotation.atlas.picture import drawing
from annotation.atlas.picture.drawing import draw_lineage, draw_thread
from annotation.atlas.picture.layout import FONT_SIZE, LAPTOP, LEADING
from annotation.atlas.picture.spreadsheet import HEADER, spreadsheet_rows
from annotation.atlas.picture.wrapping import text_width, wrap
from annotation.atlas.records import (
    Atlas,
    AtlasEvidence,
    AtlasFate,
    AtlasGene,
    AtlasLineage,
    AtlasNode,
    AtlasPaper,
    AtlasStep,
)
from annotation.atlas.threads import Threads
from tests.annotation.atlas.made_up import ADDRESSES, chains, random_atlas

SHAPES = [(seed, papers) for seed, papers in enumerate([1, 2, 4, 6, 6, 8, 11, 11, 11, 12, 30])]
HOSTILE = '<script>x</script> & "var(--ink)" ="var(--ink)" ]]> \x00\x1b'


def page(picture):
    parts = ("picture", "stops" if picture.gene else "table")
    return "".join(render_to_string(f"annotation/atlas/parts/{part}.html", {"picture": picture}) for part in parts)


def pictures(seed, papers):
    """A lineage, and its longest thread."""
    atlas = random_atlas(seed, papers)
    threads = Threads(atlas)
    longest = max(atlas.genes, key=lambda gene: len(threads.ancestry(gene) + threads.descent(gene)))
    return draw_lineage(atlas, 1, ADDRESSES), draw_thread(atlas, longest, ADDRESSES)


def drawn_facts(picture):
    marks = [mark.attrib for mark in ElementTree.fromstring(picture.inline).iterfind("g[@data-kind]")]
    return [(mark["data-kind"], mark.get("data-from"), mark.get("data-to")) for mark in marks]


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def points_on(path):
    """Points along an SVG path of the commands that the picture uses, at most a few pixels apart."""
    x = y = 0
    for command, numbers in re.findall(r"([A-Za-z])([^A-Za-z]*)", path):
        values = [float(number) for number in numbers.split()]
        values = {"H": [*values, y], "V": [x, *values]}.get(command, values)
        left, top = (x, y) if command.islower() else (0, 0)
        controls = [(x, y), *((left + a, top + b) for a, b in zip(values[::2], values[1::2], strict=True))]
        x, y = controls[-1]
        count = 0 if command == "M" else int(abs(x - controls[0][0]) + abs(y - controls[0][1])) // 6 + 2
        for share in (number / count for number in range(count)):
            level = controls
            while len(level) > 1:
                level = [(a + (c - a) * share, b + (d - b) * share) for (a, b), (c, d) in pairwise(level)]
            yield level[0]


def wording_boxes(layout):
    for stop in layout.stops:
        if lines := stop.paper + stop.note + stop.wording:
            left, top = layout.x(stop.column) - 6, stop.row.y + 12
            width = max(text_width(line, FONT_SIZE) for line in lines)
            yield left, top, left + width, top + len(lines) * LEADING


@pytest.mark.parametrize(("seed", "papers"), SHAPES)
def test_no_wording_is_covered_by_another_or_crossed_by_a_line(seed, papers):
    for picture in pictures(seed, papers):
        boxes = list(wording_boxes(picture.layout))
        paths = ElementTree.fromstring(picture.inline).iterfind("g[@data-kind]/path[@fill='none']")
        points = {point for path in paths for point in points_on(path.get("d"))}

        assert all(right <= picture.layout.width and bottom <= picture.layout.height for _, _, right, bottom in boxes)
        assert all(a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1] for a, b in combinations(boxes, 2))
        assert not [(x, y) for x, y in points for a, b, c, d in boxes if a < x < c and b < y < d]


@pytest.mark.parametrize(("seed", "papers"), SHAPES)
def test_no_line_runs_through_another_genes_stop_and_no_step_through_a_name(seed, papers):
    for layout in (picture.layout for picture in pictures(seed, papers)):
        for line in layout.lines:
            passed = range(line.source.column + 1, line.target.column)
            assert line.source.column < line.target.column
            assert not [stop for stop in layout.stops if stop.column in passed and stop.row.y == line.track.y]
        for arc in layout.arcs:
            others = [other.lane for other in layout.arcs if other is not arc and arc.named_gap in other.gaps]
            assert not [lane for lane in others if arc.lane <= lane < arc.lane + 4]


@pytest.mark.parametrize(("seed", "papers"), SHAPES)
def test_the_table_has_the_facts_of_the_picture_and_every_link_has_its_row(seed, papers):
    for picture in pictures(seed, papers):
        rows = [row for paper in picture.table.papers for row in paper.genes]
        facts, html = drawn_facts(picture), page(picture)
        ids = re.findall(r' id="([^"]+)"', html)

        leaving = Counter((entry.kind, row.key) for row in rows for entry in row.after if entry.kind != "none")
        assert leaving == Counter((kind, source) for kind, source, _ in facts if source)
        arriving = Counter((entry.kind, row.key) for row in rows for entry in row.before)
        assert arriving == Counter((kind, target) for kind, _, target in facts if target)
        assert sorted(ids) == sorted(re.findall(r'data-key="([^"]+)"', html))
        assert set(re.findall(r'href="#([^"]+)"', html)) == set(ids)


@pytest.mark.parametrize(("seed", "papers"), SHAPES)
def test_the_lines_are_the_links_that_threads_follow(seed, papers):
    lineage, thread = pictures(seed, papers)
    threads = Threads(lineage.atlas)
    links = {(f"gene-{link.source}", f"gene-{link.target}") for some in threads.links_out.values() for link in some}
    genes = {f"gene-{gene}" for gene in [thread.gene, *threads.ancestry(thread.gene), *threads.descent(thread.gene)]}

    def lines(picture):
        return {(a, b) for kind, a, b in drawn_facts(picture) if a and b and kind != "addressed"}

    assert lines(lineage) == links
    assert lines(thread) == {link for link in links if genes.issuperset(link)}


def test_eleven_papers_fit_a_laptop_and_a_long_line_repeats_its_wording():
    eleven = draw_lineage(random_atlas(1), 1, ADDRESSES).layout
    atlas = chains(range(1, 201))
    steps = atlas.lineages[1].steps
    steps[:] = [replace(step, fates={step.target: AtlasFate("inherited", [step.target + 1])}) for step in steps]
    long = draw_lineage(atlas, 1, ADDRESSES).layout

    worded = [long.x(stop.column) for stop in long.stops if stop.wording]
    assert eleven.width <= LAPTOP
    assert long.column_width > eleven.column_width
    assert all(long.column_width < b - a < LAPTOP for a, b in pairwise([*worded, long.width]))


def test_columns_follow_the_years_but_a_parent_stays_before_its_child():
    years = {1: 2010, 2: 2020, 3: None, 4: 2012, 5: 2009}
    steps = [AtlasStep(n, 1, [source], n, "unlabelled") for n, source in enumerate([0, 1, 0, 3], start=1)]
    lineage = AtlasLineage(1, "", "", [AtlasNode(paper) for paper in years], steps)
    atlas = Atlas({1: lineage}, {paper: AtlasPaper(paper, "A", year) for paper, year in years.items()}, {})

    picture = draw_lineage(atlas, 1, ADDRESSES)

    assert [column.paper.id for column in picture.layout.columns] == [1, 4, 5, 2, 3]
    assert "No year" in texts(picture.inline)


@pytest.mark.parametrize(
    ("label", "shown", "meaning"),
    [
        ({"resolution": "imported", "fates": {}}, "imported", "Imported step, not verified"),
        ({"resolution": "hidden", "dynamics": "", "fates": {}}, "Hidden from you", "Step with no label to show"),
        ({"resolution": "unlabelled", "dynamics": "", "fates": {}}, "No gold yet", "Step with no label to show"),
        ({"dynamics": "niche_competition"}, "Niche competition", "Step without descent"),
    ],
)
def test_a_step_that_passes_no_gene_on_is_drawn_as_a_step_and_marked(label, shown, meaning):
    picture = draw_lineage(chains([1, 2], **label), 1, ADDRESSES)

    assert drawn_facts(picture) == []
    assert {shown, meaning, "Gene 1", "Gene 2"} <= set(texts(picture.file()))


def test_a_picture_without_lines_tells_the_rationales():
    imported = chains([1, 2], resolution="imported", fates={}, rationale="It adds search.")

    assert "It adds search." in texts(draw_lineage(imported, 1, ADDRESSES).inline)


@pytest.mark.parametrize("resolution", ["agreed", "adjudicated", "single"])
def test_a_simulated_label_is_marked_even_in_the_narrowest_columns(resolution):
    picture = draw_lineage(chains(range(1, 13), resolution=resolution, is_simulated=True), 1, ADDRESSES)

    assert sum(text.endswith("· simulated") for text in texts(picture.file())) == 11
    assert all("simulated" in row.settled.text for row in picture.table.steps)


def test_an_external_gene_names_its_donor_and_an_unlisted_one_quotes_its_passage():
    kept = {1: AtlasFate("inherited", is_unlisted=True, quote="as before")}
    atlas = chains([1, 2], fates=kept, origins={2: "external"}, donors={2: "BERT: Pre-training of Transformers"})
    picture = draw_lineage(atlas, 1, ADDRESSES)

    assert {"from BERT", "Kept, but not listed"} <= set(texts(picture.inline))
    assert "<q>as before</q>" in page(picture)
    assert "from BERT: Pre-training of Transformers" in page(picture)


def test_a_gene_leads_on_to_other_lineages_and_its_thread_runs_through_them():
    atlas = chains([1, 2], [2, 3], [1, 4], [5, 6])

    html, thread = page(draw_lineage(atlas, 1, ADDRESSES)), draw_thread(atlas, 2, ADDRESSES)

    assert set(re.findall(r'href="(lineage-\d.html#gene-\d)"', html)) == {
        "lineage-2.html#gene-3",
        "lineage-3.html#gene-4",
    }
    # Gene 4 is a sibling, and so neither an ancestor nor a descendant.
    assert drawn_facts(thread) == [("mutated", "gene-1", "gene-2"), ("mutated", "gene-2", "gene-3")]


def test_a_thread_names_each_lineage_where_it_enters_it():
    def notes(atlas):
        return {stop.gene.id: stop.note for stop in draw_thread(atlas, 1, ADDRESSES).layout.stops if stop.note}

    assert notes(chains([1, 2, 3], [3, 4, 5])) == {2: ["in “Lineage 1”"], 4: ["in “Lineage 2”"]}
    assert notes(chains([1, 2, 3])) == {}


def test_a_picture_of_200_papers_keeps_its_rare_rows_low_and_librsvg_can_draw_it():
    layout = draw_lineage(random_atlas(1, 200), 1, ADDRESSES).layout

    rare = [stop for stop in layout.stops if len(stop.row.stops) < 50]
    assert max(stop.text_lines for stop in rare) == 3 < max(stop.text_lines for stop in layout.stops)
    assert layout.width <= 32_767


def test_one_role_alone_has_room_for_a_long_wording():
    atlas = random_atlas(3, papers=8)
    atlas.genes[1] = replace(atlas.genes[1], content="A rather long wording " * 8)
    whole = draw_lineage(atlas, 1, ADDRESSES)

    cut, full = (each.layout.stops[0].wording for each in (whole, whole.only(atlas.genes[1].role)))

    assert cut[-1].endswith("…")
    assert " ".join(full) == atlas.genes[1].content.strip()


def test_the_spreadsheet_names_the_gene_that_drives_a_step_and_who_worded_it():
    atlas = chains([1, 2], driver="mechanism", driver_gene=2)
    atlas.genes[2] = replace(atlas.genes[2], source="model")

    [row] = (dict(zip(HEADER, row, strict=True)) for row in spreadsheet_rows(draw_lineage(atlas, 1, ADDRESSES)))

    assert (row["driver_gene"], row["to_gene"], row["to_source"]) == (2, 2, "model")


def test_a_gene_in_very_many_lineages_keeps_both_pictures_small(monkeypatch):
    monkeypatch.setattr(drawing, "MOST_STOPS", 10)
    atlas = chains(*([1, paper] for paper in range(2, 60)))

    lineage, thread = draw_lineage(atlas, 1, ADDRESSES), draw_thread(atlas, 1, ADDRESSES)

    assert len(lineage.table.papers[0].genes[0].after) < 10
    assert "in more lineages" in page(lineage)
    assert len(thread.layout.columns) == 11
    assert "The thread is longer" in page(thread)


def test_a_cycle_through_two_lineages_and_a_paper_held_twice_are_drawn():
    cycle = draw_thread(chains([1, 2], [2, 1]), 1, ADDRESSES)
    twice = draw_lineage(chains([1, 2, 1]), 1, ADDRESSES)

    for picture in (cycle, twice):
        assert sorted(drawn_facts(picture)) == [("mutated", "gene-1", "gene-2"), ("mutated", "gene-2", "gene-1")]
        assert page(picture).count(' id="gene-1"') == 1


@pytest.mark.parametrize("role", ["mechanism", "limitation", "delta"])
def test_one_role_keeps_all_steps_and_the_facts_among_its_genes(role):
    whole = draw_lineage(random_atlas(3), 1, ADDRESSES)
    genes = {None, *(f"gene-{gene.id}" for gene in whole.atlas.genes.values() if gene.role == role)}

    part = whole.only(role)

    assert part.roles == [role]
    assert len(part.table.steps) == len(whole.table.steps)
    assert Counter(drawn_facts(part)) == Counter(fact for fact in drawn_facts(whole) if genes.issuperset(fact[1:]))


def test_peoples_text_stays_text():
    fates = {1: AtlasFate("inherited", is_unlisted=True, quote=HOSTILE)}
    atlas = chains([1, 2], [2, 3], rationale=HOSTILE)
    first = atlas.lineages[1]
    step = replace(first.steps[0], fates=fates, origins={2: "external"}, donors={2: HOSTILE})
    atlas = Atlas(
        {
            1: replace(first, title=HOSTILE, domain=HOSTILE, steps=[step]),
            2: replace(atlas.lineages[2], title=HOSTILE),
        },
        {paper: AtlasPaper(paper, HOSTILE, None, HOSTILE[:30]) for paper in atlas.papers},
        {n: AtlasGene(n, n, "claim", HOSTILE, HOSTILE, [AtlasEvidence(HOSTILE, HOSTILE)]) for n in atlas.genes},
    )

    for picture in (draw_lineage(atlas, 1, ADDRESSES), draw_thread(atlas, 2, ADDRESSES)):
        assert "<script" not in page(picture)
        assert "&lt;script" in page(picture)
        assert ElementTree.fromstring(picture.file()).findtext("{*}title") == HOSTILE[:-3]


@pytest.mark.parametrize("dark", [False, True])
def test_the_file_needs_nothing_that_slide_programs_lack(dark):
    picture = draw_lineage(random_atlas(3), 1, ADDRESSES)

    saved = picture.file(dark=dark)

    tags = {element.tag.partition("}")[2] for element in ElementTree.fromstring(saved).iter()}
    assert tags == {"svg", "title", "g", "rect", "circle", "path", "text"}
    assert not re.search(rb"var\(|url\(|href=|\sstyle=", saved)
    assert {picture.lineage.title, "Inherited", "Mutated", "Lost"} <= set(texts(saved))
    with translation.override("zh-hans"):
        assert draw_lineage(random_atlas(3), 1, ADDRESSES).file(dark=dark) == saved


@pytest.mark.parametrize(
    "text", ["Attend to the words that matter", "用区域建议网络（RPN）直接生成候选框。", "W" * 20, "a/b-c --x -"]
)
def test_wrapping_keeps_every_letter_and_the_width(text):
    lines, cut = wrap(text, 70, 12, 20), wrap(text * 50, 70, 12, 2)

    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert not [line for line in lines if line[0] in "）。" or line[-1] == "（"]
    assert all(text_width(line, 12) <= 70 for line in lines + cut)
    assert len(cut) == 2
    assert cut[-1].endswith("…")
