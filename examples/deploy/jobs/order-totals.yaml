# yaml-language-server: $schema=../../../docs/job.schema.json
name: order-totals
sources:
  - dataset: sales/curated/orders
    summarize: { by: [country], values: { orders: count(), amount: sum(amount) } }
orderBy: [country]
target: { workspace: sales, collection: reports, dataset: totals }
schedule: { after: [orders] }
