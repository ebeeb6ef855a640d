"""Times Polars and DuckDB on the benchmark's file, and prints the faster.

Both give counts, durations and self times by service, operation and 10 s. They subtract the sum of
the children's durations, which is less work than their union, and neither detect nor hash.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

RUNS = 3
SPANS = 4_162_270
FOLDER = Path(tempfile.gettempdir()) / "tracedebug-bench"
CSV, OTLP = FOLDER / "spans.csv", FOLDER / "spans.jsonl"
IDS = ["trace_id", "span_id", "parent_id"]
FIELDS = [
    "traceId",
    "spanId",
    "parentSpanId",
    "name",
    "startTimeUnixNano",
    "endTimeUnixNano",
]


def polars_otlp() -> Any:
    span = pl.Struct(dict.fromkeys(FIELDS, pl.String))
    attribute = pl.Struct(
        {"key": pl.String, "value": pl.Struct({"stringValue": pl.String})}
    )
    resource = pl.Struct(
        {
            "resource": pl.Struct({"attributes": pl.List(attribute)}),
            "scopeSpans": pl.List(pl.Struct({"spans": pl.List(span)})),
        }
    )
    service = pl.col("resource").struct["attributes"].list.first().struct["value"]
    start, end = (pl.col(name).cast(pl.Int64) // 1000 for name in FIELDS[4:])
    return (
        pl.scan_ndjson(OTLP, schema={"resourceSpans": pl.List(resource)})
        .explode("resourceSpans")
        .unnest("resourceSpans")
        .select("scopeSpans", service=service.struct["stringValue"])
        .explode("scopeSpans")
        .unnest("scopeSpans")
        .explode("spans")
        .unnest("spans")
        .select(
            *(pl.col(old).alias(new) for old, new in zip(FIELDS, IDS, strict=False)),
            "service",
            operation="name",
            start_us=start,
            duration_us=end - start,
        )
    )


def polars_windows(otlp: bool, engine: Any) -> int:
    text = dict.fromkeys(IDS, pl.String)
    spans = polars_otlp() if otlp else pl.scan_csv(CSV, schema_overrides=text)
    children = spans.group_by("trace_id", span_id="parent_id").agg(
        child_us=pl.col("duration_us").sum()
    )
    self_us = (pl.col("duration_us") - pl.col("child_us").fill_null(0)).clip(0)
    windows = (
        spans.join(children, on=IDS[:2], how="left")
        .group_by("service", "operation", window=pl.col("start_us") // 10_000_000)
        .agg(pl.len(), pl.col("duration_us").sum(), self_us=self_us.sum())
    )
    return int(windows.collect(engine=engine)["len"].sum())


def duckdb_windows(otlp: bool) -> int:
    span = ", ".join(f"{name} VARCHAR" for name in FIELDS)
    resource = (
        "STRUCT(resource STRUCT(attributes STRUCT(key VARCHAR, value STRUCT(stringValue VARCHAR))[]),"
        f" scopeSpans STRUCT(spans STRUCT({span})[])[])[]"
    )
    from_otlp = f"""
        SELECT s.traceId trace_id, s.spanId span_id, s.parentSpanId parent_id, service,
            s.name operation, s.startTimeUnixNano::BIGINT // 1000 start_us,
            (s.endTimeUnixNano::BIGINT - s.startTimeUnixNano::BIGINT) // 1000 duration_us
        FROM (SELECT service, unnest(scope.spans) s
        FROM (SELECT r.resource.attributes[1].value.stringValue service, unnest(r.scopeSpans) AS scope
        FROM (SELECT unnest(resourceSpans) r
        FROM read_ndjson('{OTLP}', columns = {{resourceSpans: '{resource}'}}))))"""
    from_csv = f"FROM read_csv('{CSV}', types = {dict.fromkeys(IDS, 'VARCHAR')})"
    with duckdb.connect() as database:
        database.execute(f"""
            CREATE TABLE windows AS
            WITH spans AS MATERIALIZED ({from_otlp if otlp else from_csv}),
            children AS (
                SELECT trace_id, parent_id span_id, sum(duration_us) child_us FROM spans GROUP BY ALL)
            SELECT service, operation, start_us // 10000000 w, count(*) n, sum(duration_us) total_us,
                sum(greatest(duration_us - coalesce(child_us, 0), 0)) self_us
            FROM spans LEFT JOIN children USING (trace_id, span_id) GROUP BY ALL""")
        return int(database.execute("SELECT sum(n) FROM windows").fetchall()[0][0])


def median_ms(job: Callable[[], int]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        assert job() == SPANS
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def main() -> None:
    otlp = sys.argv[1].endswith("otlp")
    jobs: dict[str, Callable[[], int]] = {
        f"duckdb {duckdb.__version__}": lambda: duckdb_windows(otlp),
        f"polars {pl.__version__} streaming": lambda: polars_windows(otlp, "streaming"),
        f"polars {pl.__version__} in-memory": lambda: polars_windows(otlp, "in-memory"),
    }
    times = {name: median_ms(job) for name, job in jobs.items()}
    print(times, file=sys.stderr)
    best = min(times, key=times.__getitem__)
    print(json.dumps({"peer": best, "ms": round(times[best], 1)}))


if __name__ == "__main__":
    main()
