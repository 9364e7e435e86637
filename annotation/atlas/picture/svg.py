"""A layout as SVG, for a page or as a file."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from html import escape

from annotation.atlas.picture import symbols
from annotation.atlas.picture.facts import Fact
from annotation.atlas.picture.layout import (
    FONT_SIZE,
    INSET,
    LAPTOP,
    LEADING,
    MARGIN,
    NAME_SIZE,
    STEP_LANE,
    Arc,
    Layout,
    Line,
    Stop,
)
from annotation.atlas.picture.symbols import FAINT, INK, PEN, QUIET, SURFACE, hue, stroke
from annotation.atlas.picture.words import (
    ADDRESSED,
    DRIVER,
    ELSEWHERE,
    UNLISTED,
    Words,
    how_settled,
    paper_name,
    step_name,
)
from annotation.atlas.picture.wrapping import FONT, text_width, wrap
from annotation.atlas.records import Resolution
from genomes.vocabulary import Fate, Origin
from ideagene.charts.svg import colours
from ideagene.models import Source
from ideagene.text import clean_line, shorten

# People's text cannot match this, since its quotation marks are escaped.
_TOKEN = re.compile(r'="var\(--([\w-]+)\)"')
_NARROWEST_FILE = 640


@dataclass
class Painter:
    """In a page each paper, step and gene is a link, and carries what static/js/atlas.js needs to know of it."""

    layout: Layout
    words: Words
    # The genes that are also in another lineage.
    elsewhere: Collection[int]
    # The gene whose thread this is.
    chosen: int | None
    is_cut: bool
    is_file: bool = False

    def legend(self) -> list[tuple[str, str]]:
        """The signs that this picture uses, each with its meaning."""
        layout = self.layout
        used = {UNLISTED if line.fact.is_unlisted else line.fact.kind for line in layout.lines}
        used |= {line.fact.kind for line in layout.lines}
        used |= {fact.kind for stop in layout.stops for fact in stop.origins + stop.losses}
        used |= {DRIVER for stop in layout.stops if stop.is_driver}
        used |= {ELSEWHERE for stop in layout.stops if stop.gene.id in self.elsewhere}
        used |= {symbols.step_kind(arc.step) for arc in layout.arcs}
        used |= {f"driven_by_{arc.step.driver}" for arc in layout.arcs}
        used |= {"simulated_step" for arc in layout.arcs if arc.step.is_simulated}
        used |= {"by_model" for stop in layout.stops if stop.gene.source == Source.MODEL}
        if self.is_cut:
            used.add("cut")
        if layout.stops and layout.arcs and not layout.has_lines:
            used.add("no_lines")
        return [(sample, self.words[code]) for code, sample in symbols.samples().items() if code in used]

    def inline(self, title: str) -> str:
        width, height = self.layout.width, self.layout.height
        return (
            f'<svg class="{"fits" if width <= LAPTOP else "long"}" role="group" aria-label="{_clean(title)}" '
            f"{self._frame(width, height)}>{''.join(self._body())}</svg>"
        )

    def file(self, title: str, subtitle: str, *, dark: bool) -> str:
        self.is_file = True
        width = max(self.layout.width, _NARROWEST_FILE)
        left = MARGIN + INSET - 6
        titles = wrap(title, width - 2 * left, 20, 3, bold=True)
        subtitles = wrap(subtitle, width - 2 * left, 13, 2)
        top = 14 + 25 * len(titles) + 17 * len(subtitles)
        parts = [
            _text(titles, left, 34, 25, f'fill="{INK}" font-size="20" font-weight="bold"'),
            _text(subtitles, left, 29 + 25 * len(titles), 17, f'fill="{QUIET}" font-size="13"'),
            f'<g transform="translate(0 {top})">{"".join(self._body())}</g>',
        ]
        x, y = float(left), top + self.layout.height + 6
        for sample, meaning in self.legend():
            indent = symbols.SAMPLE_WIDTH + 6 if sample else 0
            room = indent + text_width(meaning, 12)
            if x + room > width - left:
                x, y = left, y + symbols.SAMPLE_HEIGHT + 4
            label = _text([meaning], indent, 15, 0, f'fill="{QUIET}" font-size="12"')
            parts.append(f'<g transform="translate({x:.0f} {y})">{sample}{label}</g>')
            x += room + 18
        height = y + symbols.SAMPLE_HEIGHT + 14
        drawing = (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {self._frame(width, height)}>'
            f'<title>{_clean(title)}</title><rect width="{width}" height="{height}" fill="{SURFACE}"/>'
            f"{''.join(parts)}</svg>\n"
        )
        paints = colours(dark=dark)
        return '<?xml version="1.0" encoding="UTF-8"?>\n' + _TOKEN.sub(lambda m: f'="{paints[m[1]]}"', drawing)

    def _frame(self, width: int, height: int) -> str:
        size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        return f'{size} font-family="{FONT}" font-size="{FONT_SIZE}" {PEN}'

    def _body(self) -> Iterator[str]:
        layout = self.layout
        yield from self._background()
        yield from map(self._step, sorted(layout.arcs, key=lambda arc: (-arc.lane, arc.target)))
        yield from map(self._paper, range(len(layout.columns)))
        yield from map(self._line, sorted(layout.lines, key=lambda line: line.fact.kind != ADDRESSED))
        for stop in layout.stops:
            yield from (self._loss(stop, fact) for fact in stop.losses)
            yield from (self._origin(stop, fact) for fact in stop.origins)
        for stop in sorted(layout.stops, key=lambda stop: (stop.column, stop.row.y)):
            if not stop.is_unlisted:
                yield self._gene(stop)

    def _background(self) -> Iterator[str]:
        layout = self.layout
        bands = [(self.words[band.role], hue(band.role), band.top, band.bottom) for band in layout.bands]
        if layout.rationales:
            bands.insert(0, (self.words["rationale"], QUIET, layout.heading_bottom, layout.bands_top))
        for _, colour, top, bottom in bands:
            yield (
                f'<rect x="{MARGIN - 6}" y="{top}" width="{layout.width - 2 * MARGIN + 12}" '
                f'height="{bottom - top - 4}" rx="8" fill="{colour}" fill-opacity=".06"/>'
            )
        if bands and len(layout.columns) > 1:
            guides = "".join(f"M{layout.x(n) - 12} {bands[0][2]}V{bands[-1][3]}" for n in range(1, len(layout.columns)))
            yield stroke(guides, SURFACE, ' stroke-width="1"')
        yield '<g class="roles-named">'
        for name, colour, top, _ in bands:
            style = f'fill="{colour}" font-size="10" font-weight="bold" letter-spacing=".8"'
            yield _text([name.upper()], layout.x(0) - 6, top + 15, 0, style)
        yield "</g>"

    def _link(self, key: str, name: str, column: float, box: Sequence[int], shapes: str, more: str = "") -> str:
        if self.is_file:
            return f"<g>{shapes}</g>"
        x, y, width, height = box
        return (
            f'<a href="#{key}" data-key="{key}" data-column="{column}"{more}><title>{_clean(name)}</title>'
            f'<rect class="reach" x="{x}" y="{y}" width="{width}" height="{height}" rx="6" fill="none"/>{shapes}</a>'
        )

    def _fact(self, fact: Fact, shapes: str) -> str:
        if self.is_file:
            return f"<g>{shapes}</g>"
        ends = (f' data-from="gene-{fact.source}"' if fact.source is not None else "") + (
            f' data-to="gene-{fact.target}"' if fact.target is not None else ""
        )
        return f'<g data-kind="{fact.kind}" data-step="step-{fact.step.id}"{ends}>{shapes}</g>'

    def _paper(self, number: int) -> str:
        layout, column = self.layout, self.layout.columns[number]
        paper, x, y = column.paper, layout.x(number), layout.spine
        year = str(paper.year or self.words["no_year"])
        below = y + 38 + len(column.name) * (NAME_SIZE + 2)
        title_style = f'fill="{QUIET}"' if column.name else f'fill="{INK}" font-weight="bold"'
        shapes = (
            f'<circle cx="{x}" cy="{y}" r="5.5" fill="{INK}" stroke="{SURFACE}" stroke-width="2"/>'
            + _text([year], x - 6, y + 22, 0, f'fill="{QUIET}" font-size="11" font-weight="bold"')
            + _text(column.name, x - 6, y + 39, NAME_SIZE + 2, f'fill="{INK}" font-size="14" font-weight="bold"')
            + _text(column.title, x - 6, below, LEADING, title_style)
        )
        if column.node.is_hidden:
            note = wrap(self.words[Resolution.HIDDEN], layout.column_width - layout.gutter, FONT_SIZE, 2)
            depth = layout.rows[0].y + 22 if layout.rows else layout.bands_top + 12
            shapes += _text(note, x - 6, depth, LEADING, f'fill="{QUIET}" font-style="italic"')
        rationale = layout.rationales.get(number, [])
        shapes += _text(rationale, x - 6, layout.heading_bottom + 33, LEADING, f'fill="{INK}"')
        box = (x - 11, y + 9, layout.column_width - 4, layout.heading_bottom - y - 12)
        name = "".join(wrap(paper_name(paper), layout.column_width - 10, 12, 1, bold=True))
        title = f"{shorten(paper.title, 300)} ({year})"
        return self._link(f"paper-{paper.id}", title, number, box, shapes, f' data-name="{escape(name)}"')

    def _step(self, arc: Arc) -> str:
        layout, step = self.layout, arc.step
        spine, end = layout.spine, layout.x(arc.target)
        y = spine - STEP_LANE * arc.lane
        colour = hue(step.dynamics) if step.dynamics else FAINT
        if arc.lane:
            path = ""
            for source in arc.sources:
                # A step leaves beside the place where another lands.
                start, turn = layout.x(source), 10 if source < arc.target else -10
                path += f"M{start} {spine}l8 -8V{y + 10}q0 -10 {turn} -10H{end - turn}q{turn} 0 {turn} 10V{spine - 14}"
            head = f"M{end} {spine - 7}l-4 -8h8z"
        else:
            path = f"M{layout.x(arc.sources[0])} {y}H{end - 14}"
            head = f"M{end - 7} {y}l-8 -4v8z"
        shapes = symbols.step_arrow(
            path, head, colour, symbols.step_kind(step), is_hollow=step.resolution == Resolution.IMPORTED
        )

        name, how = step_name(step, self.words), how_settled(step, self.words, short=True)
        gap = arc.named_gap
        left = layout.x(gap)
        middle, room = left + layout.column_width // 2 + 3, layout.column_width - 16
        size = min(FONT_SIZE, room / text_width(name, 1, bold=True))
        style = f'text-anchor="middle" fill="{colour if step.dynamics else QUIET}" font-size="{size:.3g}"'
        shapes += _text([name], middle, y - (21 if how else 9), 0, f'{style} font-weight="bold"')
        if how:
            size = min(10, room / text_width(how, 1))
            shapes += _text([how], middle, y - 9, 0, f'text-anchor="middle" fill="{QUIET}" font-size="{size:.3g}"')
        if step.driver:
            shapes += symbols.driving_role(middle, y + 0.5, step.driver)
        sources = " + ".join(paper_name(layout.columns[source].paper) for source in arc.sources)
        target = paper_name(layout.columns[arc.target].paper)
        title = f"{sources} → {target}: {name} ({how})" if how else f"{sources} → {target}: {name}"
        papers = f' data-papers="{" ".join(map(str, [*arc.sources, arc.target]))}"'
        box = (left + 9, y - 33, layout.column_width - 15, 36)
        return self._link(f"step-{step.id}", title, gap + 0.5, box, shapes, papers)

    def _line(self, line: Line) -> str:
        layout, fact, source, target = self.layout, line.fact, line.source, line.target
        colour, gutter = hue(source.gene.role), layout.gutter
        start, end, y = layout.x(source.column), layout.x(target.column), line.track.y
        # The bends end short of the stops, so that a line arrives level.
        first_bend, last_bend = start + layout.column_width - gutter, end - gutter
        path = f"M{start} {source.row.y}"
        if target.column <= source.column:
            path += f"H{first_bend}C{first_bend + 12} {source.row.y} {first_bend + 12} {y} {first_bend} {y}"
            if fact.kind == Fate.MUTATED:
                path += f"H{end + symbols.WAVE_WIDTH}{symbols.BACKWARD_WAVE}"
            path += f"H{end - 8}C{end - 20} {y} {end - 20} {target.row.y} {end - 8} {target.row.y}"
        else:
            if line.track in source.row.lanes:
                path += _bend(start + 24, source.row.y, y, 22)
            elif y != source.row.y:
                path += _bend(first_bend, source.row.y, y, gutter - 8)
            if fact.kind == Fate.MUTATED:
                # Lines that share a track bend at the same place.
                wave_end = min(last_bend, first_bend + layout.column_width)
                path += f"H{wave_end - symbols.WAVE_WIDTH}{symbols.WAVE}"
            if fact.kind == ADDRESSED:
                path += _corners(last_bend - 2, y, target.row.y - 14)
            elif y != target.row.y:
                path += _bend(last_bend, y, target.row.y, gutter - 8)
        if fact.kind == ADDRESSED:
            # It arrives from above, clear of the gene's own line.
            path += f"L{end - 18} {target.row.y - 14}q5 0 9 5"
            arrow = symbols.falling_arrowhead(end - 4, target.row.y - 4, colour)
            return self._fact(fact, symbols.gene_line(path, colour, ADDRESSED) + arrow)
        shapes = symbols.gene_line(path + f"H{end}", colour, fact.kind)
        if target.is_unlisted:
            shapes += symbols.unlisted_marker(end, target.row.y, colour) + self._wording(target)
        return self._fact(fact, shapes)

    def _loss(self, stop: Stop, fact: Fact) -> str:
        """A gene that another step carries on along its row is lost on a spur."""
        x, y, colour = self.layout.x(stop.column), stop.row.y, hue(stop.gene.role)
        if any(line.fact.kind != ADDRESSED and line.track not in stop.row.lanes for line in stop.leaving):
            end = x + self.layout.column_width - self.layout.gutter - symbols.WAVE_WIDTH - 3
            spur = stroke(f"M{end - 20} {y}q8 0 13 -5", colour, ' stroke-width="1.8"')
            return self._fact(fact, spur + symbols.cross(end - 1, y - 8, colour, 3))
        end = x + self.layout.column_width - self.layout.gutter - 14
        return self._fact(fact, stroke(f"M{x} {y}H{end - 8}", colour) + symbols.cross(end, y, colour))

    def _origin(self, stop: Stop, fact: Fact) -> str:
        x, y = self.layout.x(stop.column), stop.row.y
        is_external = fact.kind == Origin.EXTERNAL
        return self._fact(
            fact, symbols.side_entry(x, y, 17) if is_external else symbols.ring(x, y, hue(stop.gene.role))
        )

    def _gene(self, stop: Stop) -> str:
        layout, gene = self.layout, stop.gene
        x, y = layout.x(stop.column), stop.row.y
        lines = stop.text_lines
        box = (x - 11, y - 12, (stop.text_width or 16) + 9, 26 + lines * LEADING if lines else 25)
        shapes = symbols.marker(x, y, gene.role, is_hollow=stop.is_inherited) + self._wording(stop)
        if stop.is_driver:
            shapes += symbols.star(x + (33 if gene.id in self.elsewhere else 18), y)
        if gene.id in self.elsewhere:
            shapes += symbols.way_out(x + 18, y)
        if gene.id == self.chosen:
            shapes = (
                f'<rect x="{box[0]}" y="{box[1]}" width="{box[2]}" height="{box[3]}" rx="6" fill="none" '
                f'stroke="{hue(gene.role)}" stroke-width="1"/>{shapes}'
            )
        paper = paper_name(layout.columns[stop.column].paper)
        name = f"{self.words[gene.role]} · {paper}: {shorten(gene.content, 300)}"
        return self._link(f"gene-{gene.id}", name, stop.column, box, shapes)

    def _wording(self, stop: Stop) -> str:
        x, y = self.layout.x(stop.column) - 6, stop.row.y + 22
        note_colour = hue(Origin.EXTERNAL) if stop.is_external else QUIET
        style = f'fill="{INK}" font-weight="bold"' if stop.is_driver else f'fill="{INK}"'
        return (
            _text(stop.paper, x, y, LEADING, f'fill="{hue(stop.gene.role)}" font-weight="bold"')
            + _text(stop.note, x, y + LEADING * len(stop.paper), LEADING, f'fill="{note_colour}" font-style="italic"')
            + _text(stop.wording, x, y + LEADING * len(stop.paper + stop.note), LEADING, style)
        )


def _bend(x: int, y: int, to: int, width: int) -> str:
    """Run level up to x, and change height within `width`. Curves that cross can be told apart, unlike uprights."""
    return f"H{x}C{x + width * 0.7:g} {y} {x + width * 0.3:g} {to} {x + width} {to}"


def _corners(x: int, y: int, to: int) -> str:
    turn = 4 if to > y else -4
    return f"H{x}q4 0 4 {turn}V{to - turn}q0 {turn} 4 {turn}" if abs(to - y) >= 8 else f"H{x}"


def _text(lines: Sequence[str], x: int, y: int, leading: int, style: str) -> str:
    """Each line is an element of its own, which slide programs place more reliably than a `tspan`."""
    if not lines:
        return ""
    texts = [f'<text x="{x}" y="{y + n * leading}">{escape(line)}</text>' for n, line in enumerate(lines)]
    return f"<g {style}>{''.join(texts)}</g>"


def _clean(text: str) -> str:
    return escape(clean_line(text))
