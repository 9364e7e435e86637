"""Invented prose, papers and lineages. Words are as uneven in frequency as real ones, and some text is Chinese."""

from itertools import accumulate, product
from random import Random

from genomes.genes.versions import GeneRecord
from genomes.importing.parsed_pdf import Section
from genomes.importing.records import FullText, LineageRecord, NodeRecord, PaperRecord, StepRecord
from genomes.references.entries import ListedReference
from genomes.vocabulary import Dynamics, GeneRole

COMMON = (
    "the of a and to in with for on that model data learning network training method attention layer graph sparse "
    "image language protein policy loss sampling memory search noise robust latent adaptive scale token gradient "
    "structure inference retrieval diffusion reward encoder benchmark transfer kernel sequence cell signal bound"
)
CHINESE = "模型 数据 学习 网络 训练 方法 注意力 机制 稀疏 图像 语言 蛋白质 策略 损失 采样 记忆 搜索 噪声 结构 推理"
SYLLABLES = "ba cor den fi gal hu jin ka lo mer nu pol qua ri sto tan ul vex wo xy yor zen tri pha bre"
DOMAINS = ["Vision", "Language", "Biology", "Robotics", "Chemistry", "Materials", "Physics", "Medicine", "神经科学"]
SECTIONS = ["Introduction", "Related work", "Method", "Experiments", "Conclusion"]
CHINESE_SHARE = 0.05
REFERENCES = 25


class Inventor:
    def __init__(self, random: Random) -> None:
        self.random = random
        rare = ["".join(parts) for parts in product(SYLLABLES.split(), repeat=3)]
        random.shuffle(rare)
        self.rare, self.vocabulary = rare, COMMON.split() + rare
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.vocabulary) + 1)))
        self.sentences = [self.sentence() for _ in range(5_000)]
        self.papers: list[PaperRecord] = []

    def words(self, count: int, *, is_chinese: bool = False) -> str:
        if is_chinese:
            return "".join(self.random.choices(CHINESE.split(), k=count))
        return " ".join(self.random.choices(self.vocabulary, cum_weights=self.weights, k=count)).capitalize()

    def sentence(self, *, is_chinese: bool = False) -> str:
        return self.words(self.random.randint(10, 24), is_chinese=is_chinese) + ("。" if is_chinese else ".")

    def prose(self, sentences: int) -> str:
        return " ".join(self.random.choices(self.sentences, k=sentences))

    def remark(self) -> str:
        return f"Simulated: {self.sentence(is_chinese=self.random.random() < CHINESE_SHARE)}"

    def name(self) -> str:
        return self.random.choice(self.rare).capitalize()

    def paper(self, year: int, *, is_chinese: bool = False) -> PaperRecord:
        name = self.name() + self.name()[:3]
        paper = PaperRecord(
            f"{name}: {self.words(self.random.randint(5, 10), is_chinese=is_chinese)}",
            year,
            short_name=name,
            authors=[f"{self.name()} {self.name()}" for _ in range(self.random.randint(1, 6))],
            venue="Invented Letters",
            abstract=self.prose(7),
        )
        self.papers.append(paper)
        return paper

    def full_text(self) -> FullText:
        """It has about 30 kB. Half of the works that it cites are in the library."""
        content, sections, references = "", [], []
        for title in SECTIONS:
            start = len(content)
            content += f"{title}\n"
            for _ in range(REFERENCES // len(SECTIONS)):
                label, is_known = str(len(references) + 1), self.random.random() < 0.5
                cited = self.random.choice(self.papers) if is_known else PaperRecord(self.words(8), 2001)
                content += f"{self.prose(9)} We build on [{label}].\n\n"
                mention = [len(content) - len(label) - 5, len(content) - 3]
                details = {"title": cited.title, "year": cited.year, "authors": cited.authors, "mentions": [mention]}
                unread = {"venue": "", "doi": "", "arxiv_id": "", "start": 0, "end": 0}
                references.append(ListedReference(printed=cited.title, label=label, **details, **unread))
            sections.append(Section(start=start, end=len(content), title=title))
        return FullText(content, [], sections, [], b"", references)

    def node(self, year: int) -> NodeRecord:
        summary, genes, is_chinese = "", [], self.random.random() < CHINESE_SHARE
        for role in GeneRole.values[: self.random.randint(4, 6)]:
            sentence = self.sentence(is_chinese=is_chinese)
            genes.append(GeneRecord(role, sentence, spans=[(len(summary), len(summary) + len(sentence))]))
            summary += sentence + " "
        return NodeRecord(self.paper(year, is_chinese=is_chinese), summary.strip(), genes)

    def lineage(self, key: str, papers: int, *, has_question: bool = False) -> LineageRecord:
        """It is mostly a chain, with a branch now and then. Each step has an imported label."""
        first_year = self.random.randint(1995, 2012)
        nodes = [self.node(first_year + 12 * place // papers) for place in range(papers)]
        parents = [max(0, place - (self.random.random() < 0.15)) for place in range(papers - 1)]
        steps = [
            StepRecord([parent], place, self.random.choice(Dynamics.values[:2]), self.remark())
            for place, parent in enumerate(parents, 1)
        ]
        question = f"What should follow? {self.prose(3)}" if has_question else ""
        title = f"{self.name()} {self.words(3).lower()}"
        return LineageRecord(key, title, nodes, steps, domain=self.random.choice(DOMAINS), question=question)
