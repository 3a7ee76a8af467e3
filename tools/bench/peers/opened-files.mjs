// Prints how many Parquet files the process opened, and whether it loaded DuckDB, which opens files by itself.
import fs from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';

let opened = 0;
const { openSync } = fs;
fs.openSync = (path, ...rest) => {
  opened += Number(String(path).endsWith('.parquet'));
  return openSync(path, ...rest);
};
syncBuiltinESMExports();
process.on('exit', () => {
  const engine = Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('duckdb'));
  fs.writeFileSync('opened-files.json', JSON.stringify({ opened, engine }));
});
