"""The fixed words of prompts."""

MASKS = (
    "Names and dates are hidden. A mark such as [name 1] stands for one name within a single passage, "
    "and may stand for another in the next."
)
CLOSING = "You may reason first. Finish with these lines, putting your answer in place of each bracket:"

DYNAMICS = {
    "mutation": "Mutation",
    "adaptive_radiation": "Adaptive Radiation",
    "hybridization": "Hybridization",
    "speciation": "Speciation",
    "niche_competition": "Niche Competition",
}
RELATIONS = {
    "lineage": "Lineage",
    "foundation": "Foundation",
    "convergent": "Convergent",
    "non_homologous": "Non-homologous",
}
# From the least radical step to the most.
RADICAL = ["mutation", "hybridization", "adaptive_radiation", "niche_competition", "speciation"]
CLAIMS = {
    "mutation": "The later paper keeps the central method and adjusts it, for much the same problem.",
    "adaptive_radiation": "The later paper carries the central method over to a different kind of problem.",
    "hybridization": "The later paper joins ideas of the earlier one with essential ideas from another line of work.",
    "speciation": "The later paper builds on the earlier one but puts a new central method in place of the old.",
    "niche_competition": "The later paper attacks the same problem as a rival, and takes over nothing central.",
}

GLOSSARY = {
    "dynamics": [
        "The dynamics of a step from an earlier paper to a later one:",
        "- Mutation: the central method survives, perhaps adjusted, and the problem stays close.",
        "- Adaptive Radiation: the central method survives and is put to work on another task or domain.",
        "- Hybridization: essential ideas arrive from two or more separate lines of work, not all of them shown.",
        "- Speciation: the later paper builds on the earlier one, on a close problem, but swaps the central method.",
        "- Niche Competition: the problem is shared, but nothing central is passed on.",
    ],
    "radical": [
        f"From least to most radical, steps rank: {', '.join(DYNAMICS[code] for code in RADICAL)}.",
    ],
    "driver": [
        "The driver is what mainly brings a step about: a change of method (mechanism), a change of problem (niche), "
        "an empirical finding (observation) or a defect to be overcome (limitation)."
    ],
    "fate": [
        "The fate of an earlier paper's gene:",
        "- INHERITED: the later paper has it much as it was.",
        "- MUTATED: the later paper has it in a changed form.",
        "- LOST: the later paper does not have it. A limitation that was overcome is lost.",
    ],
    "role": [
        "A gene is one idea of a paper. Its role:",
        "- niche: the problem and its setting.",
        "- mechanism: a method or design that others could take over.",
        "- observation: an empirical pattern.",
        "- limitation: a defect or bottleneck.",
        "- delta: what was changed relative to earlier work.",
        "- claim: the result that is asserted.",
    ],
    "contribution": [
        "A paper's type is what it mainly contributes: a technique (method), data or a benchmark (dataset), "
        "an empirical study (analysis), a working whole built from parts (system) or formal results (theory)."
    ],
    "origin": [
        "The origin of a later paper's gene:",
        "- Predecessor: it continues a gene of the earlier paper, changed or not.",
        "- External: it was brought in from another line of work.",
        "- Novel: it appears here for the first time.",
    ],
    "relation": [
        "The relation of a citing paper to the cited one:",
        "- Lineage: it takes over the cited paper's central idea.",
        "- Foundation: it uses the cited paper as a tool or framework, and has a central idea of its own.",
        "- Convergent: it reached a similar idea independently.",
        "- Non-homologous: the two only look alike or are compared, and share no idea.",
    ],
}
