# yaml-language-server: $schema=../../docs/job.schema.json
# Three vendors' order files become one checked dataset with the newest row of each order.
name: vendor-orders
sources:
  - path: drops/acme/
    rename: { Order No: id, Order_No: id, Customer: customer, Updated: updated_at }
    add: { vendor: "'acme'", amount: Cents / 100 }
    exclude: [Cents]
  - path: drops/globex/
    rename: { Auftrag: id, Kunde: customer, Betrag: amount, Geändert: updated_at }
    fromPath: "orders_{sent_on:%Y%m%d}.csv"
    add: { vendor: "'globex'" }
  - path: drops/initech/
    add: { vendor: "'initech'" }
types: { amount: "decimal(12,2)" }
key: [vendor, id]
latestBy: updated_at
errorsInto: sales/raw/vendor_rejects
badFiles: setAside
checks:
  notNull: [amount]
  maxRejected: 20%
  columns: fixed
  rules: { positive: amount > 0 }
target: { workspace: sales, collection: curated, dataset: vendor_orders, mode: merge }
schedule: { cron: "0 2 * * *" }
