"""Telling the names of methods and papers from ordinary technical words, by their spelling alone."""

import re
from functools import cache
from importlib import resources

AUTHORS = re.compile(r"\b[^\W\d_][\w'’-]{0,40} et al\b\.?")
_ELEMENTS = (
    "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb "
    "Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg "
    "Tl Pb Bi Th U Pu"
)
# MA and FA are the organic cations of perovskites; x and y stand for amounts that vary.
_FORMULA = re.compile(rf"(?:(?:MA|FA|{_ELEMENTS.replace(' ', '|')})\d*+[xy]?){{1,12}}")
_UNIT = re.compile(r"\d*[pnµμmkKMGT]?(?:eV|Hz|Pa|Ah?|Wh?|[VJSTKMLBN]|iB|Da|FLOPs?)")
_NUCLEIC_ACID = re.compile(r"[a-z]{1,4}(?:RNA|DNA|ATAC)s?")
_INNER_CAPITAL = re.compile(r"[a-z]\d*[A-Z]|[A-Z]{2}[a-z]{2}")


@cache
def _common() -> frozenset[str]:
    lines = (resources.files("exam.auditing") / "common_terms.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def is_element(word: str) -> bool:
    return word in _ELEMENTS.split()


def is_common(word: str) -> bool:
    """An abbreviation, eponym, unit or chemical formula that many papers use, and that points to none of them."""
    if word in _common() or word.removesuffix("s") in _common():
        return True
    return bool(
        _UNIT.fullmatch(word)
        or _NUCLEIC_ACID.fullmatch(word)
        or (_FORMULA.fullmatch(word) and not (word.isalpha() and word.isupper()))
    )


def is_coined(word: str) -> bool:
    """Spelled as only a made-up name is, such as GraphCast or scGPT."""
    return _INNER_CAPITAL.search(word) is not None and not is_common(word)
