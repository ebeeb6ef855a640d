#!/usr/bin/env python3
"""d4.py FILE.cnf [OUT.nnf]: compiles with d4, and prints the CPU seconds that took."""

import gzip
import sys
import time
from pathlib import Path

import py_d4


def read(path: Path) -> tuple[list[list[int]], int]:
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
    clauses: list[list[int]] = [[]]
    variables = 0
    for words in filter(None, map(str.split, text.splitlines())):
        if words[0] == "p":
            variables = int(words[2])
        elif words[0][0] not in "cw":
            for literal in map(int, words):
                if literal:
                    clauses[-1].append(literal)
                else:
                    clauses.append([])
    return clauses[:-1], variables


if __name__ == "__main__":
    formula = read(Path(sys.argv[1]))
    start = time.process_time()
    circuit = py_d4.Solver(*formula).compile()
    print(f"{sys.argv[1]}: {time.process_time() - start:.3f} s", file=sys.stderr)
    for out in sys.argv[2:]:
        Path(out).write_text(circuit.getNNFString())
