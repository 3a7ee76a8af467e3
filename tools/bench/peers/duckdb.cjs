// CommonJS, because that loads DuckDB fastest.
const { DuckDBInstance } = require('@duckdb/node-api');

async function main() {
  const connection = await (await DuckDBInstance.create()).connect();
  let rows;
  for (const sql of process.argv.slice(2)) rows = (await connection.runAndReadAll(sql)).getRowsJson();
  console.log(JSON.stringify(rows));
}

main();
