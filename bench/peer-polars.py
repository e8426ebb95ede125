"""The one expression that a user would write instead."""

import glob
import sys

import polars as pl

pattern, output, operation = sys.argv[1:]
# From CSV to CSV, dates can stay text, which is faster.
parse_dates = not output.endswith(".csv")
scan = (lambda path: pl.scan_csv(path, try_parse_dates=parse_dates)) if pattern.endswith(".csv") else pl.scan_parquet
rows = pl.concat([scan(path) for path in sorted(glob.glob(pattern))], how="diagonal_relaxed")
if operation == "distinct":
    rows = rows.unique()
rows.sink_csv(output) if output.endswith(".csv") else rows.sink_parquet(output)
