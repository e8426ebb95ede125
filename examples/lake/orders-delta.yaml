# yaml-language-server: $schema=../../docs/job.schema.json
# The same rows as a Delta table.
name: lake-orders-delta
sources:
  - path: drops/
types: { amount: "decimal(12,2)" }
add: { day: date(ordered_at) }
target: { workspace: sales, collection: lake, dataset: orders_delta, mode: append, partitionBy: [day], format: delta }
