# yaml-language-server: $schema=../../docs/job.schema.json
# What the last run of orders.yaml changed.
name: vendor-changes
sources:
  - { dataset: sales/curated/vendor_orders, version: previous, columns: [vendor, id, amount] }
  - { dataset: sales/curated/vendor_orders, columns: [vendor, id, amount] }
operation: diff
key: [vendor, id]
orderBy: [vendor, id]
target: { workspace: sales, collection: curated, dataset: vendor_changes }
