"""Times conjugate gradients in CuPy on the two-point Poisson problem of the distorted cube.

`poisson-solve` preconditions with a V-cycle on PyAMG's hierarchy, whose set-up is not counted.
`poisson-total` preconditions with the diagonal, which needs none.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np
import scipy.sparse
from cupyx.scipy.sparse import csr_matrix

BOXES = 160
TOLERANCE = 1e-8
# The peak of the exact solution, which two-point fluxes get only roughly right here.
PEAK = 0.056213

Preconditioner = Callable[[Any], Any]

relax = cupy.ElementwiseKernel("T w, T b, T ax", "T x", "x += w * (b - ax)")
advance = cupy.ElementwiseKernel("T a, T p, T q", "T x, T r", "x += a * p; r -= a * q")
turn = cupy.ElementwiseKernel("T beta, T z", "T p", "p = z + beta * p")


def problem() -> tuple[Any, Any]:
    """The matrix, and the cells' volumes."""
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, BOXES + 1)] * 3, indexing="ij"), -1)
    nodes = grid + 0.05 * np.sin(2 * np.pi * grid).prod(-1, keepdims=True)
    centres = nodes
    for axis in range(3):
        centres = (np.delete(centres, 0, axis) + np.delete(centres, -1, axis)) / 2
    cells = np.arange(BOXES**3).reshape([BOXES] * 3)
    volumes, diagonal = np.zeros((2, BOXES**3))
    links = scipy.sparse.csr_matrix((BOXES**3, BOXES**3))
    for order in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        at, inner = nodes.transpose(*order, 3), centres.transpose(*order, 3)
        index = cells.transpose(order)
        a, b, c, d = at[:, :-1, :-1], at[:, 1:, :-1], at[:, 1:, 1:], at[:, :-1, 1:]
        area, faces = np.cross(c - a, d - b) / 2, (a + b + c + d) / 4
        span = np.diff(np.concatenate([faces[:1], inner, faces[-1:]]), axis=0)
        weight = (area * area).sum(-1) / (area * span).sum(-1)
        volumes[index] += np.diff((faces * area).sum(-1), axis=0) / 3
        diagonal[index] += weight[:-1] + weight[1:]
        pairs = index[:-1].ravel(), index[1:].ravel()
        links += scipy.sparse.csr_matrix((weight[1:-1].ravel(), pairs), links.shape)
    return (scipy.sparse.diags(diagonal) - links - links.T).tocsr(), volumes


def v_cycle(matrix: Any) -> Preconditioner:
    import pyamg

    *fine, last = pyamg.smoothed_aggregation_solver(matrix, max_coarse=1000).levels
    inverse = cupy.asarray(np.linalg.inv(last.A.toarray()))
    levels = []
    for level in fine:
        scale = 1 / level.A.diagonal()
        scaled = scipy.sparse.diags(scale) @ level.A
        damping = 1.5 / pyamg.util.linalg.approximate_spectral_radius(scaled, tol=0.05)
        parts = [csr_matrix(part.tocsr()) for part in (level.A, level.R, level.P)]
        levels.append((cupy.asarray(damping * scale), *parts))

    def cycle(b: Any, depth: int = 0) -> Any:
        if depth == len(levels):
            return inverse @ b
        weights, a, restrict, prolong = levels[depth]
        x = weights * b
        x += prolong @ cycle(restrict @ (b - a @ x), depth + 1)
        return relax(weights, b, a @ x, x)

    return cycle


def solve(a: Any, b: Any, precondition: Preconditioner, period: int) -> Any:
    """Waits for the device only every `period` iterations, to see the residual."""
    x, r, p = cupy.zeros_like(b), b.copy(), precondition(b)
    rho, goal = r @ p, TOLERANCE**2 * float(b @ b)
    while float(r @ r) > goal:
        for _ in range(period):
            q = a @ p
            advance(rho / (p @ q), p, q, x, r)
            z = precondition(r)
            before, rho = rho, r @ z
            turn(rho / before, z, p)
    return x


def main(case: str) -> None:
    matrix, volumes = problem()
    a, b = csr_matrix(matrix), cupy.asarray(volumes)
    scale = 1 / a.diagonal()
    if case == "poisson-solve":
        name, precondition, period = "PyAMG under CuPy", v_cycle(matrix), 1
    else:
        name, precondition, period = "CuPy Jacobi-CG", lambda r: scale * r, 8
    times = []
    for _ in range(6):
        start = time.perf_counter()
        x = solve(a, b, precondition, period)
        times.append(time.perf_counter() - start)
    if not abs(float(x.max()) / PEAK - 1) < 0.1:
        raise ValueError(f"the solution peaks at {float(x.max())}")
    print(json.dumps({"peer": name, "ms": 1e3 * statistics.median(times[1:])}))


if __name__ == "__main__":
    main(sys.argv[1])
