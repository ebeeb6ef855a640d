"""Times KLay and xlog-prob on one `circuit/` case, in f64 log space, and prints the fastest mode.

CIRCUIT_MODES, a comma-separated list, limits the modes tried: compiling can take minutes.
"""

import gzip
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import klay
import numpy as np

# Each circuit's file, variable count, and ln Z of the first row of weights.
WORKLOADS = {
    "4grid": ("4-grid.sdd", 40, -21.670869626045),
    "automotive": ("automotive01.nnf", 2513, -1586.225442247475),
    "chain": ("chain.nnf", 500, -390.607991250105),
    "grid": ("75-15-1-q.nnf", 1065, -169.753789188738),
    "qmr": ("or-60-20-1.nnf", 120, -49.593809211520),
}

# Computes values and gradients, waits for them, and returns each row's ln Z.
Step = Callable[[], Any]
Mode = Callable[[], Step]


def chain() -> bytes:
    """Exactly 10 of 500 variables are true, in d4's format with children's arcs first."""
    ids: dict[tuple[int, int], int] = {}
    for v in range(1, 502):
        for left in range(max(0, 11 - v), min(10, 501 - v) + 1):
            ids[v, left] = len(ids) + 1
    lines = [f"{'o' if v <= 500 else 't'} {node} 0" for (v, _), node in ids.items()]
    for (v, left), node in reversed(ids.items()):
        for literal, child in ((-v, (v + 1, left)), (v, (v + 1, left - 1))):
            if child in ids:
                lines.append(f"{node} {ids[child]} {literal} 0")
    return "\n".join([*lines, ""]).encode()


def contents(name: str) -> bytes:
    if name == "chain.nnf":
        return chain()
    path = Path(os.environ["VALIDATION_DATA"], "circuit", name)
    if "CIRCUIT_FILES" in os.environ and name == WORKLOADS["qmr"][0]:
        path = Path(os.environ["CIRCUIT_FILES"], name)
    return (
        path.read_bytes()
        if path.exists()
        else gzip.decompress(Path(f"{path}.gz").read_bytes())
    )


def load(path: Path) -> Any:
    circuit = klay.Circuit()
    if path.suffix == ".sdd":
        circuit.set_root(circuit.add_sdd_from_file(str(path)))
    else:
        circuit.add_d4_from_file(str(path))
    return circuit


def jax_step(circuit: Any, weights: list[Any], device: str) -> Step:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", True)
    layers = circuit.to_jax_function("log")
    both = jax.jit(jax.vmap(jax.value_and_grad(lambda t, f: layers(t, f)[0], (0, 1))))
    inputs = jax.device_put(weights, jax.devices(device)[0])
    return lambda: jax.block_until_ready(both(*inputs))[0]


def torch_step(circuit: Any, weights: list[Any], device: str, compiled: bool) -> Step:
    import torch

    module = circuit.to_torch_module("log", compile=compiled).to(device)
    inputs = [torch.tensor(side, device=device, requires_grad=True) for side in weights]

    def both() -> Any:
        ln_z = module(*inputs)
        torch.autograd.grad(ln_z.sum(), inputs)
        return ln_z.detach().flatten()

    if compiled or device == "cpu":
        return lambda: both().cpu()

    # A graph cannot hold the upload of the two constants, so they are put in place once.
    units = torch.tensor([module.zero, module.one], dtype=torch.float64, device=device)
    units = units.expand(len(weights[0]), 2)
    module.encode_input = lambda t, f: (
        torch.cat([units, torch.stack([t, f], -1).flatten(-2)], -1).mT
    )
    graph, side_stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.stream(side_stream):
        both()
    with torch.cuda.graph(graph, stream=side_stream):
        result = both()

    # `keep` holds the tensors that the graph reads.
    def replay(keep: Step = both) -> Any:
        graph.replay()
        torch.cuda.synchronize()
        return result

    return replay


def median_ms(step: Step, ln_z: float) -> float:
    found = float(step()[0])
    if not abs(found - ln_z) < 1e-8:
        raise ValueError(f"the peer gave ln Z = {found}, not {ln_z}")
    times: list[float] = []
    while len(times) < 5 or sum(times[2:]) < 0.3:
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[2:])


def xlog_step(path: Path, weights: list[Any], by_level: bool) -> Step:
    xlog = import_module("xlog")
    step: Step = xlog.step(xlog.Graph(path.read_text()), weights, by_level)
    return step


def modes(path: Path, variables: int, rows: int, device: str) -> dict[str, Mode]:
    row, variable = np.ogrid[:rows, 1 : variables + 1]
    p = 0.05 + 0.9 * ((7919 * variable + 104729 * row) % 1000) / 999
    weights = [np.log(p), np.log1p(-p)]
    found: dict[str, Mode] = {
        "jax": lambda: jax_step(load(path), weights, device),
        "torch": lambda: torch_step(load(path), weights, device, compiled=False),
        "torch.compile": lambda: torch_step(load(path), weights, device, compiled=True),
    }
    if device == "cuda":
        found["xlog by row"] = lambda: xlog_step(path, weights, by_level=False)
    if device == "cuda" and rows == 1:
        found["xlog by level"] = lambda: xlog_step(path, weights, by_level=True)
    return found


def time_case(case: str, folder: Path) -> tuple[float, str]:
    _, backend, name = case.split("/")
    workload, batch = ("qmr", "") if name == "load-qmr" else name.split("-b")
    file, variables, ln_z = WORKLOADS[workload]
    (folder / file).write_bytes(contents(file))
    if not batch:
        import_module("torch")  # Its start-up is no part of loading a circuit.
        start = time.perf_counter()
        load(folder / file).to_torch_module("log", compile=False)
        return 1e3 * (time.perf_counter() - start), "torch"

    device = "cuda" if backend == "gpu" else "cpu"
    possible = modes(folder / file, variables, int(batch), device)
    chosen = os.environ.get("CIRCUIT_MODES", ",".join(possible)).split(",")
    return min(
        (median_ms(prepare(), ln_z), mode)
        for mode, prepare in possible.items()
        if mode in chosen
    )


def main() -> None:
    sys.setrecursionlimit(100_000)
    with tempfile.TemporaryDirectory() as scratch:
        ms, mode = time_case(sys.argv[1], Path(scratch))
    peer = "xlog-prob" if mode.startswith("xlog") else f"KLay ({mode})"
    print(json.dumps({"peer": peer, "ms": ms}))
