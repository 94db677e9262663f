"""HiGHS on the sequence-form LP of a two-player zero-sum game, after our reduction."""

from functools import partial
from typing import Any

import highspy
import numpy as np
from scipy import sparse

import nearnash

from .timing import quickest

# Its two interior-point methods, and simplex.
METHODS = ["ipx", "simplex", "hipo"]
# Of the stakes. It is looser than our own target, since HiGHS keeps its default tolerances.
ACCEPTED_GAP = 1e-6


def measure(game: str, cap: float) -> dict[str, Any]:
    form = nearnash.SequenceForm(game)
    program = _program(form)
    methods = {method: partial(_solve, program, method) for method in METHODS}
    return {
        **quickest(methods, cap, partial(_accepts, form)),
        "nonzeros": program.a_matrix_.start_[-1],
    }


def _reduced(form: nearnash.SequenceForm, player: int) -> tuple[Any, Any]:
    """The matrix that spreads a reduced plan over the game's sequences, and its constraints."""
    classes, infosets = form.classes[player], form.infosets[player]
    spread = sparse.csr_array((np.ones(len(classes)), (np.arange(len(classes)), classes)))
    choices = np.flatnonzero(infosets[:, 2] > 1)
    _, one_of_each = np.unique(classes[infosets[choices, 1]], return_index=True)
    rows = np.concatenate([[0], 1 + choices[one_of_each]])
    return spread, form.constraints[player][0][rows] @ spread


def _program(form: nearnash.SequenceForm) -> Any:
    """Maximise v[0] over plans x and values v, with F' v <= A' x. The duals are the other plan."""
    (spread_x, e), (spread_y, f) = _reduced(form, 0), _reduced(form, 1)
    a = spread_x.T @ form.matrices[0] @ spread_y
    a /= abs(a).max()  # Chance makes the entries small, and HiGHS's tolerances are absolute.
    matrix = sparse.block_array([[-a.T, f.T], [e, None]], format="csc")
    matrix.eliminate_zeros()
    (plan_rows, sequences), (values, reply_rows) = e.shape, f.shape
    root = np.eye(1, plan_rows)[0]

    program = highspy.HighsLp()
    program.num_row_, program.num_col_ = matrix.shape
    program.col_cost_ = -np.eye(1, sequences + values, sequences)[0]
    program.col_lower_ = np.concatenate([np.zeros(sequences), np.full(values, -np.inf)])
    program.col_upper_ = np.full(sequences + values, np.inf)
    program.row_lower_ = np.concatenate([np.full(reply_rows, -np.inf), root])
    program.row_upper_ = np.concatenate([np.zeros(reply_rows), root])
    program.a_matrix_.start_ = matrix.indptr
    program.a_matrix_.index_ = matrix.indices
    program.a_matrix_.value_ = matrix.data
    return program


def _solve(program: Any, method: str) -> Any:
    highs = highspy.Highs()
    # We need no basis, so crossover runs only where the interior point is imprecise.
    options = {"output_flag": False, "threads": 1, "solver": method, "run_crossover": "choose"}
    for option, value in options.items():
        highs.setOptionValue(option, value)
    highs.passModel(program)
    highs.run()
    return highs


def _accepts(form: nearnash.SequenceForm, highs: Any) -> bool:
    """By the answer's gap on the game as given."""
    solution = highs.getSolution()
    x, y = np.array(solution.col_value), -np.array(solution.row_dual)
    try:
        gap = form.gap([x[form.classes[0]], y[form.classes[1]]])
    except (IndexError, nearnash.InputError):  # It has no answer, or not a pair of plans.
        return False
    return gap <= ACCEPTED_GAP * min(form.game.stakes)
