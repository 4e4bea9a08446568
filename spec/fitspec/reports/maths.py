"""The clauses' LaTeX formulas, as a line of text for a terminal and as MathML for a page."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

_GAP = "␣"  # a space that matters; LaTeX's own spaces do not
_RAISED = dict(zip("0123456789+-()Tdijkmnz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀᵈⁱʲᵏᵐⁿᶻ", strict=True))
_LOWERED = dict(zip("0123456789+-ijkmn", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₘₙ", strict=True))
_SYMBOLS = {"top": "T", "iff": "⟺", "sum": f"{_GAP}Σ", "quad": _GAP, "lVert": "‖", "rVert": "‖"}
_SYMBOLS |= {word: f"{_GAP}{word}{_GAP}" for word in ("log", "exp", "max", "min")}
_SPACING = [
    (r"\s", ""),
    (rf"{_GAP}([_^])", r"\1"),
    (r"(?<=[^=≈≤≥→←↦⟺∈(\[{,^_])([+-])", rf"{_GAP}\1{_GAP}"),
    (r"[=≈≤≥<>→←↦⟺∈/]", rf"{_GAP}\g<0>{_GAP}"),
    (rf"(?<!\w)(\w){_GAP}/{_GAP}(\w(?![\w_^])|\(\w+\))", r"\1/\2"),
    (r",", rf",{_GAP}"),
]
_TIDYING = [
    (r"-", "−"),
    (rf"{_GAP}+", " "),
    (r"(?<=[−(])(?<! −) |(?<=[=≈] −) |(?<=log|exp) (?=\()| (?=[),])", ""),
]


def readable(latex: str) -> str:
    """One line of Unicode, such as ∇J(θ) = Xᵀ(Xθ − y) / m."""
    text = _converter()(latex.replace(r"\{", "⦃").replace(r"\}", "⦄"))
    for pattern, replacement in _SPACING:
        text = re.sub(pattern, replacement, text)
    count = 1
    while count:  # innermost first
        text, count = re.subn(r"([_^])(?:\{([^{}_^]*)\}|([^{]))", _script, text)
    text = re.sub(r"(?:Σ|log|max|min)(?:‗\(.*?\)|‗.|[₀-ₜᵢⱼ]+)", rf"\g<0>{_GAP}", text)
    text = re.sub(r"‗\w(?=[a-zA-Z])", rf"\g<0>{_GAP}", text)
    text = text.translate(str.maketrans("‗‸⦃⦄", "_^{}", "{}"))
    for pattern, replacement in _TIDYING:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def mathml(latex: str) -> str:
    from latex2mathml.converter import convert

    return convert(latex, display="block")


def _script(match: re.Match[str]) -> str:
    """Unicode raises and lowers only some letters. The rest keep a stand-in for their ^ or _."""
    alphabet, mark = (_RAISED, "‸") if match[1] == "^" else (_LOWERED, "‗")
    text = (match[2] or match[3] or "").replace(_GAP, "")
    if set(text) <= set(alphabet):
        return "".join(alphabet[letter] for letter in text)
    return mark + (text if len(text) == 1 else f"({text})")


def _fraction(node: Any, l2tobj: Any) -> str:
    """One with a short denominator is taken for a factor, and bracketed as a whole."""
    above, below = ("".join(l2tobj.nodelist_to_text([part]).split())[1:-1] for part in node.nodeargd.argnlist)
    above = f"({above})" if re.search(r"[-+/]", above) else above
    if re.search(r"[-+/]", below):
        return f"{above}/({below})"
    below = below if len(below) == 1 or below.startswith("|") else f"({below})"
    return f"({above}/{below}){_GAP}"


@cache
def _converter() -> Callable[[str], str]:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    context = get_default_latex_context_db()
    macros = [MacroTextSpec(name, text) for name, text in (_SYMBOLS | {"frac": _fraction}).items()]
    context.add_context_category("fitspec", macros, prepend=True)
    return LatexNodes2Text(context, keep_braced_groups=True, keep_braced_groups_minlen=0).latex_to_text
