# yaml-language-server: $schema=../../docs/job.schema.json
# Every night, appends the files that are new in a plain dataset.
name: readings
sources:
  - dataset: grid/raw/readings
target: { workspace: grid, collection: curated, dataset: readings, mode: append }
schedule: { cron: "0 2 * * *" }
