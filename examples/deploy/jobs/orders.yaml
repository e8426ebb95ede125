# yaml-language-server: $schema=../../../docs/job.schema.json
name: orders
sources:
  - path: ${drops}/orders-*.csv
target: { workspace: sales, collection: curated, dataset: orders, mode: append }
schedule: { cron: "0 2 * * *" }
