import re
from xml.etree import ElementTree

import pytest

from fitspec.clauses import CLAUSES
from fitspec.reports.maths import mathml, readable

FORMULAS = {clause.formula: id for id, clause in CLAUSES.items() if clause.formula}


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\nabla J(\theta) = X^T (X\theta - y) / m", "∇J(θ) = Xᵀ(Xθ − y) / m"),
        (r"\sigma(z) = \frac{1}{1 + e^{-z}}", "σ(z) = 1 / (1 + e⁻ᶻ)"),
        (r"\frac{a + b}{2m} x", "((a + b) / (2m)) x"),
        (r"-\frac{1}{m} \sum_i y_i \log p_i", "−(1/m) Σᵢ yᵢ log pᵢ"),
        (r"c \in \{1, 2m\}", "c ∈ {1, 2m}"),
        (r"e^{Z_{ik}} / \sum_c e^{Z_{ic}}", "e^(Zᵢₖ) / Σ_c e^(Z_(ic))"),
        (r"\theta_d x^d", "θ_d xᵈ"),
        (r"d = -\log_{10} \max_j |r_j - 1|", "d = −log₁₀ maxⱼ |rⱼ − 1|"),
    ],
)
def test_a_formula_reads_as_it_is_written_by_hand(latex, text):
    assert readable(latex) == text


@pytest.mark.parametrize("formula", FORMULAS, ids=FORMULAS.values())
def test_no_symbol_of_a_clause_is_lost_or_left_as_latex(formula):
    macros = set(re.findall(r"\\[a-zA-Z]+", formula)) - {r"\frac", r"\mathrm", r"\quad", r"\left", r"\right"}
    assert [macro for macro in macros if not readable(macro)] == []
    assert "\\" not in readable(formula)
    assert "\\" not in "".join(ElementTree.fromstring(mathml(formula)).itertext())
