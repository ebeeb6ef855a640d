"""Scores TraceRCA on the injected faults. Unlike tracedebug, it is told when each began.

Usage: root_cause.py FOLDER, the one with labels.csv. It needs
`pip install pandas tqdm && pip install --no-deps rcaeval==1.8.1`.
"""

import runpy
import sys
from collections import Counter
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

NAMES = {
    "service": "serviceName",
    "operation": "methodName",
    "start_us": "startTime",
    "duration_us": "duration",
}


def main() -> None:
    folder = Path(sys.argv[1])
    # Importing the package would pull in the dependencies of all its other methods.
    source = distribution("rcaeval").locate_file("RCAEval/e2e/tracerca.py")
    tracerca = runpy.run_path(str(source))["tracerca"]
    found: Counter[str] = Counter()
    for label in pd.read_csv(folder / "labels.csv").itertuples():
        inject_us = label.inject_unix_s * 1_000_000
        normal, case = (
            pd.read_csv(folder / name) for name in (label.baseline, label.file)
        )
        normal["start_us"] = 0
        spans = pd.concat([normal, case], ignore_index=True).rename(columns=NAMES)
        spans["operationName"] = spans["methodName"]
        # It fails on an operation that it has not seen before the injection.
        operation = spans["serviceName"] + "_" + spans["methodName"]
        known = operation[spans["startTime"] + spans["duration"] < inject_us]
        ranks = tracerca(spans[operation.isin(known)].copy(), inject_time=inject_us)[
            "ranks"
        ]
        services = list(dict.fromkeys(rank.split("_")[0] for rank in ranks))
        kind = "code" if label.fault in ("return", "exception") else "latency"
        for top in (1, 3):
            found[f"{kind} faults, top {top}"] += label.service in services[:top]
    print(dict(sorted(found.items())))


if __name__ == "__main__":
    main()
