"""Drives xlog-prob's kernels through CuPy, which spares them the crate's own launch costs.

XLOG_KERNELS names `kernels/circuit.cu` in the crate xlog-cuda 0.11.0, which `cargo info` fetches.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import numpy as np

# The kinds of node, as its kernels number them.
FALSE, TRUE, LITERAL, AND, OR, DECISION = range(6)
BLOCK = 256


class Graph:
    """A circuit as xlog-prob lowers it. Nodes 0 and 1 are the constants."""

    def __init__(self, text: str) -> None:
        # Each node's kind, children, and literal or deciding variable.
        self.nodes: list[tuple[int, list[int], int]] = [(FALSE, [], 0), (TRUE, [], 0)]
        self.levels = [0, 0]
        self.literals: dict[int, int] = {}
        rows = [row for row in map(str.split, text.splitlines()) if row]
        self.root = self.read_sdd(rows) if "\nsdd " in text else self.read_d4(rows)

    def add(self, kind: int, children: list[int], label: int = 0) -> int:
        self.nodes.append((kind, children, label))
        self.levels.append(1 + max((self.levels[c] for c in children), default=-1))
        return len(self.nodes) - 1

    def literal(self, literal: int) -> int:
        if literal not in self.literals:
            self.literals[literal] = self.add(LITERAL, [], literal)
        return self.literals[literal]

    def gate(self, kind: int, children: list[int]) -> int:
        if kind == AND and FALSE in children:
            return FALSE
        neutral = TRUE if kind == AND else FALSE
        kept = [child for child in children if child != neutral] or [neutral]
        return kept[0] if len(kept) == 1 else self.add(kind, kept)

    def read_sdd(self, rows: list[list[str]]) -> int:
        made: dict[str, int] = {}
        for kind, name, *rest in (row for row in rows if row[0] in "FTLD"):
            if kind == "D":
                pairs = zip(rest[2::2], rest[3::2])
                elements = [self.gate(AND, [made[p], made[s]]) for p, s in pairs]
                made[name] = self.gate(OR, elements)
            else:
                made[name] = self.literal(int(rest[1])) if rest else int(kind == "T")
        return made[name]

    def read_d4(self, rows: list[list[str]]) -> int:
        kinds = {row[1]: row[0] for row in rows if row[0].isalpha()}
        arcs: dict[str, list[list[str]]] = {name: [] for name in kinds}
        for row in rows:
            if row[0] in arcs:
                arcs[row[0]].append(row[1:-1])
        made: dict[str, int] = {}

        def branch(arc: list[str], decided: int = 0) -> int:
            literals = (x for x in map(int, arc[1:]) if abs(x) != decided)
            return self.gate(AND, [node(arc[0]), *map(self.literal, literals)])

        def lower(kind: str, out: list[list[str]]) -> int:
            if kind == "o" and len(out) == 2:
                for literal in map(int, out[0][1:]):
                    if str(-literal) in out[1][1:]:
                        ordered = out if literal < 0 else out[::-1]
                        sides = [branch(arc, abs(literal)) for arc in ordered]
                        return self.add(DECISION, sides, abs(literal))
            return self.gate(AND if kind in "at" else OR, [branch(arc) for arc in out])

        def node(name: str) -> int:
            if name not in made:
                made[name] = lower(kinds[name], arcs[name])
            return made[name]

        return node("1")

    def arrays(self) -> dict[str, Any]:
        """What the kernels take, by their names for it."""
        gates = [children * (kind != DECISION) for kind, children, _ in self.nodes]
        sides = [c if kind == DECISION else [0, 0] for kind, c, _ in self.nodes]
        labels = [label for _, _, label in self.nodes]
        words = {
            "child_offsets": np.cumsum([0, *map(len, gates)]),
            "child_indices": [child for children in gates for child in children],
            "lit": labels,
            "decision_var": labels,
            "decision_child_false": [low for low, _ in sides],
            "decision_child_true": [high for _, high in sides],
            "level_nodes": np.argsort(self.levels, kind="stable"),
            "level_offsets": np.cumsum([0, *np.bincount(self.levels)]),
            "meta_num_levels": [max(self.levels) + 1],
            "active_slot": [0],
        }
        arrays = {name: cupy.asarray(np.int32(array)) for name, array in words.items()}
        kinds = np.uint8([kind for kind, _, _ in self.nodes])
        return arrays | {"node_type": cupy.asarray(kinds)}


def step(graph: Graph, weights: list[Any], by_level: bool) -> Callable[[], Any]:
    """One block per row, or for a single row one launch per level; either way as a CUDA graph."""
    source = Path(os.environ["XLOG_KERNELS"]).read_text()
    module = cupy.RawModule(code=source, backend="nvcc")
    rows, size, widths = len(weights[0]), len(graph.nodes), np.bincount(graph.levels)
    true, false = (cupy.asarray(np.pad(side, [(0, 0), (1, 0)])) for side in weights)
    values, adjoints = cupy.zeros((2, rows, size))
    gradients = cupy.zeros((2, *true.shape))
    known = graph.arrays() | {
        "var_log_true": true,
        "var_log_false": false,
        "values": values,
        "adj": adjoints,
        "grad_true": gradients[0],
        "grad_false": gradients[1],
    }
    known |= dict.fromkeys(["node_cap", "edge_cap", "level_cap", "var_cap"], 0)
    known |= dict.fromkeys(["var_stride", "grad_stride"], true.shape[1])
    known |= {"value_stride": size, "adj_stride": size, "batch_size": rows}

    def launch(name: str, level: int = 0) -> None:
        signature = source.split(f"void xgcf_{name}(")[1].split(")")[0].split(",")
        names = [part.split()[-1].removesuffix("_batch") for part in signature]
        found = [level if name == "level" else known[name] for name in names]
        arguments = tuple(np.uint32(x) if isinstance(x, int) else x for x in found)
        blocks = -(-int(widths[level]) // BLOCK) if by_level else rows
        module.get_function(f"xgcf_{name}")((blocks,), (BLOCK,), arguments)

    def both() -> None:
        adjoints.fill(0)
        gradients.fill(0)
        adjoints[:, graph.root].fill(1)
        if not by_level:
            launch("eval_all_levels_cached_batched")
            return launch("backward_all_levels_cached_batched")
        for level in range(len(widths)):
            launch("forward_level", level)
        for level in range(len(widths) - 1, 0, -1):
            launch("backward_level_propagate", level)
            launch("backward_level_decision_grad", level)
        launch("backward_level_lit_grad")

    both()
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        both()
        recorded = stream.end_capture()
    ln_z = values[:, graph.root]

    # `keep` holds the arrays that the graph reads.
    def replay(keep: Callable[[], None] = both) -> Any:
        recorded.launch(stream)
        stream.synchronize()
        return ln_z

    return replay
