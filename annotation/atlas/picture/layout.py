"""Where everything stands in the picture.

Papers are columns, with their steps above them. Below, each role has a band of rows. A gene is a stop on a row, with
its wording under the line. A line changes its height only in the gutter before a column, so it crosses no wording.
One that must pass other stops takes a lane just above its row."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from operator import or_

from annotation.atlas.picture.facts import Fact, facts_of
from annotation.atlas.picture.words import ADDRESSED, UNLISTED, Words, name_before_colon, paper_name, split_title
from annotation.atlas.picture.wrapping import wrap
from annotation.atlas.records import Atlas, AtlasGene, AtlasLineage, AtlasNode, AtlasPaper, AtlasStep
from genomes.lineages.graph import parents_first
from genomes.vocabulary import Fate, GeneRole, Origin
from ideagene.grouping import group_by_key

# A picture fits a laptop's width if its columns can be at least the narrowest. A longer one scrolls.
# With 200 papers it stays under 32,767 pixels, which is the most that librsvg draws.
LAPTOP = 1300
NARROWEST, SCROLLING, WIDEST = 106, 160, 280
MARGIN = 14
# A stop stands this far inside its column.
INSET = 12
LANE = 12
STEP_LANE = 9
# A step's name is as high as this many lanes.
NAME_LANES = 4
BAND_HEADING = 20
NAME_SIZE, FONT_SIZE, LEADING = 14, 12, 14
# Wording stays this far from the next column's, or a gutter's width if a line runs between them.
TEXT_GAP = 11
# An inherited gene's wording is repeated after this distance, so that it is always in view.
REPEAT = 640
LONGEST_LINE = 300


@dataclass(eq=False)
class Track:
    """A height at which lines run. `taken` says who uses it in each column."""

    taken: dict[int, Hashable] = field(default_factory=dict)
    y: int = 0
    # The rows are numbered from the top. A lane lies half a row above its own.
    rank: float = 0

    def take(self, columns: Collection[int], owner: Hashable) -> bool:
        if any(self.taken.get(column, owner) != owner for column in columns):
            return False
        self.taken.update(dict.fromkeys(columns, owner))
        return True


@dataclass(eq=False)
class Row(Track):
    stops: dict[int, "Stop"] = field(default_factory=dict)
    lanes: list[Track] = field(default_factory=list)


@dataclass(eq=False)
class Stop:
    """A gene in a paper. An unlisted one stands for an earlier paper's gene, which this paper keeps."""

    gene: AtlasGene
    column: int
    is_unlisted: bool = False
    is_driver: bool = False
    arriving: list["Line"] = field(default_factory=list)
    leaving: list["Line"] = field(default_factory=list)
    origins: list[Fact] = field(default_factory=list)
    losses: list[Fact] = field(default_factory=list)
    row: Row = field(init=False)
    # These stand under the line, in this order. Only a thread names the paper, and the lineage that it enters.
    # Any other note is the donor, or says that the gene is unlisted.
    paper: list[str] = field(default_factory=list)
    note: list[str] = field(default_factory=list)
    wording: list[str] = field(default_factory=list)
    text_width: int = 0

    @property
    def text_lines(self) -> int:
        return len(self.paper) + len(self.note) + len(self.wording)

    @property
    def parents(self) -> list["Line"]:
        return [line for line in self.arriving if line.fact.kind != ADDRESSED]

    @property
    def is_external(self) -> bool:
        return any(fact.kind == Origin.EXTERNAL for fact in self.origins)

    @property
    def is_inherited(self) -> bool:
        return not self.origins and {line.fact.kind for line in self.parents} == {Fate.INHERITED}


@dataclass(eq=False)
class Line:
    fact: Fact
    source: Stop
    target: Stop
    track: Track = field(init=False)


@dataclass
class Column:
    node: AtlasNode
    paper: AtlasPaper
    name: list[str]
    title: list[str]


@dataclass
class Arc:
    """A step. Lane 0 runs straight from one paper to the next, and the others lie above it."""

    step: AtlasStep
    sources: list[int]
    target: int
    lane: int = 0

    @property
    def gaps(self) -> range:
        """The gaps between papers that it spans, each by the column on its left."""
        first, last = min(*self.sources, self.target), max(*self.sources, self.target)
        return range(first, max(last, first + 1))

    @property
    def named_gap(self) -> int:
        return max(self.target - 1, self.gaps[0])


@dataclass
class Band:
    role: str
    rows: list[Row] = field(default_factory=list)
    top: int = 0
    bottom: int = 0


class Layout:
    def __init__(self, atlas: Atlas, lineage: AtlasLineage, words: Words, *, is_thread: bool = False) -> None:
        """A thread has few genes, so each branch gets a row of its own, and each stop its wording."""
        order = _in_time_order(atlas, lineage)
        share = (LAPTOP - 2 * MARGIN) // max(len(order), 1)
        # A thread's wording can run on under the next columns, so it needs no wide ones.
        self.column_width = min(share, WIDEST) if share >= NARROWEST else NARROWEST + 10 if is_thread else SCROLLING
        self.is_thread, self.is_narrow = is_thread, self.column_width < 150
        self.width = 2 * MARGIN + self.column_width * max(len(order), 1)
        self.columns = [self._column(atlas, lineage.nodes[node]) for node in order]

        column_of = {node: column for column, node in enumerate(order)}
        arcs = [Arc(step, [column_of[node] for node in step.sources], column_of[step.target]) for step in lineage.steps]
        self.arcs = [arc for arc in arcs if arc.sources]
        self.stops: list[Stop] = []
        self.lines: list[Line] = []
        self._add_stops(atlas, arcs)
        self.has_lines = any(stop.leaving or stop.losses or stop.origins for stop in self.stops)
        self.gutter = 24 if self.is_narrow else 38
        # Without lines there is room for more words, and the steps' rationales are all that tells what was passed on.
        self.most_lines = 7 if not self.has_lines else 6 if self.is_narrow else 5
        # One role alone is for a slide, where a reader cannot look up the rest of a sentence.
        if len({stop.gene.role for stop in self.stops}) == 1 and self.width <= LAPTOP:
            self.most_lines *= 2
        self.rationales = {} if self.has_lines else self._wrap_rationales()
        by_role = group_by_key((stop.gene.role, stop) for stop in self.stops)
        fill = _spread_band if is_thread else _fill_band
        self.bands = [fill(role, by_role[role]) for role in GeneRole.values if by_role[role]]
        self.rows = [row for band in self.bands for row in band.rows]
        for rank, row in enumerate(self.rows):
            row.rank = rank
        for line in sorted(self.lines, key=lambda line: (line.fact.kind == ADDRESSED, _length(line))):
            line.track = _find_track(line)
        self._add_wording(atlas, words)

        self.spine = (44 if self.arcs else 20) + STEP_LANE * _assign_lanes(self.arcs)
        heading = max(
            (len(each.name) * (NAME_SIZE + 2) + len(each.title) * LEADING for each in self.columns), default=0
        )
        self.heading_bottom = self.spine + 38 + heading
        longest = max(map(len, self.rationales.values()), default=0)
        self.bands_top = self.heading_bottom + (BAND_HEADING + 16 + longest * LEADING if longest else 0)
        self.height = self._assign_heights(self.bands_top)

    def x(self, column: int) -> int:
        """Where the stops of a column stand."""
        return MARGIN + INSET + column * self.column_width

    def _column(self, atlas: Atlas, node: AtlasNode) -> Column:
        paper, room = atlas.papers[node.paper], self.column_width - TEXT_GAP
        name, rest = split_title(paper)
        names = wrap(name, room, NAME_SIZE, 2, bold=True)
        most = 4 + (self.is_narrow and not names) - len(names)
        return Column(node, paper, names, wrap(rest, room, FONT_SIZE, most, bold=not names))

    def _wrap_rationales(self) -> dict[int, list[str]]:
        """By the column that the steps lead to."""
        texts = group_by_key((arc.target, arc.step.rationale) for arc in self.arcs if arc.step.rationale)
        room = self.column_width - TEXT_GAP
        return {at: wrap(" / ".join(each), room, FONT_SIZE, self.most_lines) for at, each in texts.items()}

    def _add_stops(self, atlas: Atlas, arcs: Iterable[Arc]) -> None:
        stops = {
            (number, gene): Stop(atlas.genes[gene], number)
            for number, column in enumerate(self.columns)
            for gene in column.node.genes
        }
        self.stops += stops.values()
        for arc in arcs:
            sources = {gene: stops[at, gene] for at in arc.sources for gene in self.columns[at].node.genes}
            targets = {gene: stops[arc.target, gene] for gene in self.columns[arc.target].node.genes}
            if (driver := arc.step.driver_gene) and (stop := sources.get(driver) or targets.get(driver)):
                stop.is_driver = True
            for fact in facts_of(arc.step):
                if fact.source is None:
                    targets[fact.target or 0].origins.append(fact)
                elif fact.target is not None:
                    self._join(fact, sources[fact.source], targets[fact.target])
                elif fact.is_unlisted:
                    self.stops.append(Stop(atlas.genes[fact.source], arc.target, is_unlisted=True))
                    self._join(fact, sources[fact.source], self.stops[-1])
                else:
                    sources[fact.source].losses.append(fact)

    def _join(self, fact: Fact, source: Stop, target: Stop) -> None:
        self.lines.append(line := Line(fact, source, target))
        source.leaving.append(line)
        target.arriving.append(line)

    def _add_wording(self, atlas: Atlas, words: Words) -> None:
        """A wording runs on under the stops that only inherit it. In a row with few stops it takes the next column."""
        crossed = {place for line in self.lines for place in _crossings(line)}
        crossed |= {(stop.column, stop.row.rank) for stop in self.stops if stop.is_external}
        names_lineages = self.is_thread and len({line.fact.step.lineage for line in self.lines}) > 1
        for row in self.rows:
            # A row that few papers of a long lineage use stays low, since it is empty on most screens.
            is_sparse = not self.is_thread and self.width > LAPTOP and len(row.stops) * 4 < len(self.columns)
            note_lines = 1 if is_sparse else 3 if self.is_thread else 2
            runs = self._runs(row)
            for run, next_start in zip(runs, [*(run[0].column for run in runs[1:]), len(self.columns)], strict=True):
                stop = run[0]
                end = min(next_start, stop.column + max(len(run), 2 if self.is_thread or is_sparse else 1))
                end = next((column for column in range(stop.column + 1, end) if (column, row.rank) in crossed), end)
                gap = self.gutter - 2 if (end, row.rank) in crossed else TEXT_GAP
                width = stop.text_width = min((end - stop.column) * self.column_width - gap, LONGEST_LINE)
                if self.is_thread:
                    stop.paper = wrap(paper_name(self.columns[stop.column].paper), width, FONT_SIZE, 2, bold=True)
                entered = [atlas.lineages[each].title for each in _lineages_entered(stop)] if names_lineages else []
                stop.note = wrap(_note(stop, entered, words), width, FONT_SIZE, note_lines)
                if not stop.is_unlisted:
                    most = 3 - len(stop.note) if is_sparse else self.most_lines
                    stop.wording = wrap(stop.gene.content, width, FONT_SIZE, most, bold=stop.is_driver)

    def _runs(self, row: Row) -> list[list[Stop]]:
        """The row's stops, each with those after it that share its wording."""
        runs: list[list[Stop]] = []
        for _, stop in sorted(row.stops.items()):
            goes_on = runs and not self.is_thread and _only_inherits(stop, runs[-1][-1])
            if goes_on and len(runs[-1]) * self.column_width < REPEAT:
                runs[-1].append(stop)
            else:
                runs.append([stop])
        return runs

    def _assign_heights(self, y: int) -> int:
        for band in self.bands:
            band.top = y
            y += BAND_HEADING
            for row in band.rows:
                for lane in reversed(row.lanes):
                    lane.y = y + 4
                    y += LANE
                row.y = y + 10
                y = row.y + 16 + LEADING * max(stop.text_lines for stop in row.stops.values())
            y = band.bottom = y + 4
        return y + (0 if self.bands else 24) + 6


def _in_time_order(atlas: Atlas, lineage: AtlasLineage) -> list[int]:
    """The nodes by year, but never a child before its parent. A paper without a year stays behind the one before it."""
    keys: list[tuple[int, int]] = []
    for number, node in enumerate(lineage.nodes):
        keys.append((atlas.papers[node.paper].year or (keys[-1][0] if keys else 0), number))
    # A step that points backward closes a cycle, which a thread through several lineages can have.
    pairs = {(source, step.target) for step in lineage.steps for source in step.sources if source < step.target}
    return parents_first([number for _, number in sorted(keys)], pairs)


def _fill_band(role: str, stops: Sequence[Stop]) -> Band:
    """Give each stop a row, which is that of its nearest parent if it can be."""
    band = Band(role)
    placed: set[Stop] = set()
    # The last column that a row's line must reach. A new gene keeps out of its way if there is another row.
    wanted_until: dict[int, int] = {}
    for column, here in sorted(group_by_key((stop.column, stop) for stop in stops).items()):
        wishes = {
            stop: min(
                (
                    (_length(line), line.fact.kind != Fate.INHERITED, band.rows.index(line.source.row))
                    for line in stop.parents
                    if line.source in placed
                ),
                default=None,
            )
            for stop in here
        }
        band.rows += [Row() for _ in range(len(here) - len(band.rows))]
        free = list(range(len(band.rows)))
        chosen: dict[Stop, int] = {}
        for stop, wish in sorted(((s, wish) for s, wish in wishes.items() if wish), key=lambda pair: pair[1]):
            if wish[2] in free:
                free.remove(wish[2])
                chosen[stop] = wish[2]
        for stop in sorted((stop for stop in here if stop not in chosen), key=lambda stop: not wishes[stop]):
            near = (wishes[stop] or (0, 0, 0))[2]
            chosen[stop] = min((wanted_until.get(row, 0) > column, abs(row - near), row) for row in free)[2]
            free.remove(chosen[stop])
        for stop, number in chosen.items():
            stop.row = band.rows[number]
            stop.row.stops[column] = stop.row.taken[column] = stop
            wanted_until[number] = max((line.target.column for line in stop.leaving), default=0)
        placed.update(here)
    return band


def _spread_band(role: str, stops: Sequence[Stop]) -> Band:
    """Make a tree: a stop goes on in its parent's row, or else opens a branch below the parent's other branches."""
    band = Band(role)
    placed: set[Stop] = set()
    for stop in sorted(stops, key=lambda stop: stop.column):
        line = min(
            (line for line in stop.parents if line.source in placed and _length(line)), key=_length, default=None
        )
        rows, end = band.rows, len(band.rows)
        if line:
            first = band.rows.index(line.source.row)
            end = next((n for n in range(first + 1, end) if min(rows[n].taken) <= line.source.column), end)
            rows = rows[first : end + 1]
        columns, owner = (passed_columns(line), (line.source, line.fact.kind)) if line else (range(0), None)
        row = next((row for row in rows if stop.column not in row.taken and row.take(columns, owner)), None)
        if row is None:
            band.rows.insert(end, row := Row(dict.fromkeys(columns, owner)))
        stop.row = row
        row.stops[stop.column] = row.taken[stop.column] = stop
        placed.add(stop)
    return band


def _length(line: Line) -> int:
    return abs(line.target.column - line.source.column)


def passed_columns(line: Line) -> range:
    """The columns through which the line runs on its track. One that points backward passes both of its own."""
    source, target = line.source.column, line.target.column
    return range(source + 1, target) if source < target else range(target, source + 1)


def _find_track(line: Line) -> Track:
    row, columns, owner = line.source.row, passed_columns(line), (line.source, line.fact.kind)
    # On the row of the gene that addresses it, a limitation would seem to be that gene's own line.
    rows = [row] if line.fact.kind == ADDRESSED else [row, line.target.row]
    if track := next((each for each in rows if each.take(columns, owner)), None):
        return track
    # A line rises to its lane right after its stop.
    columns = range(min(line.source.column, columns.start), columns.stop)
    if lane := next((each for each in row.lanes if each.take(columns, owner)), None):
        return lane
    row.lanes.append(Track(dict.fromkeys(columns, owner), rank=row.rank - 0.5))
    return row.lanes[-1]


def _crossings(line: Line) -> Iterable[tuple[int, float]]:
    """Each row whose wording the line would cross in a gutter, with the column behind that gutter."""
    for column, row in ((line.source.column + 1, line.source.row), (line.target.column, line.target.row)):
        top, bottom = sorted((row.rank, line.track.rank))
        yield from ((column, rank) for rank in range(int(top + 0.5), int(bottom + 0.5)))


def _only_inherits(stop: Stop, before: Stop) -> bool:
    is_next = stop.column == before.column + 1 and [line.source for line in stop.arriving] == [before]
    return is_next and stop.is_inherited and not stop.is_unlisted


def _lineages_entered(stop: Stop) -> list[int]:
    """The lineages whose steps bring the gene here, but did not bring it to the stop before."""
    before = {earlier.fact.step.lineage for line in stop.parents for earlier in line.source.parents}
    return sorted({line.fact.step.lineage for line in stop.parents} - before)


def _note(stop: Stop, entered: Sequence[str], words: Words) -> str:
    if stop.is_unlisted:
        return words[UNLISTED]
    donors = (fact.step.donors.get(stop.gene.id) for fact in stop.origins if fact.kind == Origin.EXTERNAL)
    if donor := ", ".join(dict.fromkeys(name_before_colon(each) or each for each in donors if each)):
        return words["from"] % {"donor": donor}
    return words["in"] % {"lineage": "; ".join(entered)} if entered else ""


def _assign_lanes(arcs: Sequence[Arc]) -> int:
    """Give each step the lowest lane in which it and its name have room. Return the highest that is used."""
    shortest_first = sorted(arcs, key=lambda arc: (len(arc.gaps), arc.target))
    # Short steps under long ones do not cross, but a fan of steps then stacks all its names.
    if (highest := _stack(shortest_first)) > 2 * NAME_LANES:
        return _stack(sorted(shortest_first, key=lambda arc: (len(arc.gaps) > 1, -len(arc.gaps))))
    return highest


def _stack(arcs: Sequence[Arc]) -> int:
    # Each gap's lanes, as bits.
    taken: defaultdict[int, int] = defaultdict(int)
    for arc in arcs:
        spanned = reduce(or_, (taken[gap] for gap in arc.gaps))
        name = (1 << NAME_LANES) - 1
        lanes = count(0 if arc.sources == [arc.target - 1] else NAME_LANES)
        arc.lane = next(
            lane
            for lane in lanes
            if not (0 < lane < NAME_LANES or spanned & 1 << lane or taken[arc.named_gap] & name << lane)
        )
        for gap in arc.gaps:
            taken[gap] |= (name if gap == arc.named_gap else 1) << arc.lane
    return max((arc.lane for arc in arcs), default=0)
