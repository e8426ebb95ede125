"""Does what a test asks of the deltalake package: one JSON request on each line, and one answer."""

import json
import sys
import traceback
from datetime import date, datetime, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.dataset as ds
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from pyarrow import fs

for line in sys.stdin:
    request = json.loads(line)
    uri, options = request["table"], request["options"]

    def table(version=None):
        return DeltaTable(uri, version=version, storage_options=options)

    def write(columns, mode="append", **more):
        write_deltalake(uri, pa.table(columns), mode=mode, storage_options=options, **more)

    def query(sql="SELECT * FROM t", version=None):
        return pa.table(QueryBuilder().register("t", table(version)).execute(sql).read_all())

    def folder():
        """The Parquet files in key=value folders on S3, without any log."""
        s3 = fs.S3FileSystem(
            access_key=options["AWS_ACCESS_KEY_ID"],
            secret_key=options["AWS_SECRET_ACCESS_KEY"],
            region=options["AWS_REGION"],
            endpoint_override=options["AWS_ENDPOINT_URL"],
        )
        return ds.dataset(uri.removeprefix("s3://"), filesystem=s3, partitioning="hive").to_table()

    def rows(found):
        return [list(row.values()) for row in found.to_pylist()]

    try:
        *steps, last = request["steps"]
        for step in steps:
            exec(step)
        answer = {"value": eval(last)}
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(answer, default=str), flush=True)
