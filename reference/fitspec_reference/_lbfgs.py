"""L-BFGS for a smooth, convex, non-negative function, started from an estimate of its inverse Hessian.

SciPy's L-BFGS cannot be given that estimate, and needs several times as many steps without it.
"""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from ._checks import Floats

Solve = Callable[[Floats], Floats]

MEMORY = 20
ROUNDING = 4 * np.finfo(float).eps


def minimise(
    objective: Callable[[Floats], tuple[float, Floats, Floats]],
    inverse_hessian: Callable[[Floats, int], Solve],
    x: Floats,
    max_iter: int,
    tol: float,
) -> tuple[Floats, int, bool]:
    """The last x, the number of steps taken, and whether they converged.

    `objective(x)` gives f, its gradient g, and the state from which `inverse_hessian(state, step)` estimates
    H⁻¹. The decrement gᵀH⁻¹g is twice what f has left to lose. Convergence means that it is below tol² times
    both f and its own first value, or below rounding. Unlike a small gradient, this does not depend on units.
    """
    f, g, state = objective(x)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)
    for step in range(1, max_iter + 1):
        if step.bit_count() == 1:  # steps 1, 2, 4, 8, …: the curvature changes less and less
            solve = inverse_hessian(state, step)
            history = deque(list(history)[-2:], maxlen=MEMORY)
        direction = -_two_loops(g, history, solve)
        decrement = -float(np.vdot(g, direction))
        if step == 1:
            first_decrement = decrement
        if abs(decrement) <= tol**2 * min(f, first_decrement) + ROUNDING:
            return x + direction, step, True
        for length in 0.5 ** np.arange(40):
            s = length * direction
            new_f, new_g, state = objective(x + s)
            if new_f < f - 1e-4 * length * decrement:
                break
        else:
            return x, step, False
        if np.vdot(s, new_g - g) > 0:
            history.append((s, new_g - g))
        x, f, g = x + s, new_f, new_g
    return x, max_iter, False


def _two_loops(g: Floats, history: Sequence[tuple[Floats, Floats]], solve: Solve) -> Floats:
    """H⁻¹g, with `solve` corrected by each past step s and the change y that it made to the gradient."""
    alphas = []
    for s, y in reversed(history):
        alphas.append(np.vdot(s, g) / np.vdot(s, y))
        g = g - alphas[-1] * y
    d = solve(g)
    if history:
        s, y = history[-1]
        d *= np.vdot(s, y) / np.vdot(y, solve(y))
    for s, y in history:
        d += (alphas.pop() - np.vdot(y, d) / np.vdot(s, y)) * s
    return d
