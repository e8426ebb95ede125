# yaml-language-server: $schema=../../../docs/job.schema.json
name: large-orders
sources:
  - dataset: sales/curated/orders
    where: amount >= 100
target: { workspace: sales, collection: reports, dataset: large_orders }
schedule: { after: [orders] }
