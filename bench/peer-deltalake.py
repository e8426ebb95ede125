"""What a user would write instead, to stack Parquet files into a Delta table."""

import glob
import sys

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from deltalake import write_deltalake

pattern, table = sys.argv[1:]
paths = sorted(glob.glob(pattern))
schema = pa.unify_schemas([pq.read_schema(path) for path in paths], promote_options="permissive")
write_deltalake(table, ds.dataset(paths, schema=schema).scanner().to_reader())
