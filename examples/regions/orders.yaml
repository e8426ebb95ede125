# yaml-language-server: $schema=../../docs/job.schema.json
# Three regions' folders become one dataset, which each run replaces.
name: regional-orders
sources:
  - { name: eu, path: ../data/orders_eu, rename: { Kunde: customer, Betrag: amount } }
  - { name: us, path: ../data/orders_us }
  - { name: apac, path: ../data/orders_apac }
sourceColumn: region
defaults: { country: US }
target: { workspace: sales, collection: curated, dataset: regional_orders }
