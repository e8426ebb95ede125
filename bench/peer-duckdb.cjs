const { DuckDBInstance } = require('@duckdb/node-api');

// The one statement that a user would write instead.
const [input, output, operation, dialect] = process.argv.slice(2);
const reader = input.endsWith('.parquet') ? 'read_parquet' : 'read_csv';
const options = ['union_by_name = true', dialect].filter(Boolean);

DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })
  .then((instance) => instance.connect())
  .then((connection) =>
    connection.run(
      `COPY (SELECT ${operation === 'distinct' ? 'DISTINCT' : ''} * FROM ${reader}('${input}', ${options})) TO '${output}'`,
    ),
  );
