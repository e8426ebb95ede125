# yaml-language-server: $schema=../../docs/job.schema.json
# Appends new files as Parquet, with a folder for each day.
name: lake-orders
sources:
  - path: drops/
types: { amount: "decimal(12,2)" }
add: { day: date(ordered_at) }
target: { workspace: sales, collection: lake, dataset: orders, mode: append, partitionBy: [day] }
