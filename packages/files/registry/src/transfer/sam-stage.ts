import { InputError } from '@cadastre/core/errors';
import type { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { readNumbers } from './sam-numbers.ts';
import { FILE_COLUMNS, type SamTable } from './sam-tables.ts';
import { readTimes } from './sam-times.ts';
import { isLabelSql, refuseSummaries, summaryRefusal } from './summary-lines.ts';

/** Throws for the first line of the staged metadata or lineage that is not about one file. */
async function refuseStrays(engine: Engine, table: SamTable, files: SamTable): Promise<void> {
  // A parent may be a file that the registry has already, so only a label is known to be none.
  const parent =
    table.kind === 'lineage' ? `WHEN ${isLabelSql('key')} AND key NOT IN (SELECT spec FROM known) THEN key` : '';
  const [[row, file, matches, label] = []] = await engine.texts(`
    SELECT given.rowid, file, matches, CASE WHEN matches IS NULL AND ${isLabelSql('file')} THEN file ${parent} END AS label
    FROM given LEFT JOIN known ON spec = file
    WHERE matches IS DISTINCT FROM 1 OR coalesce(key, '') = '' OR label IS NOT NULL ORDER BY 1 LIMIT 1`);
  if (!row) return;
  const place = `${table.name}:${(await table.lines())(Number(row))}`;
  if (label) throw summaryRefusal(place, label, `if it is a file, add it to ${files.name}`);
  const fault =
    matches === '1' || !file
      ? 'A field is empty. Fill it in'
      : matches
        ? `Several files are named "${file}". Give its id`
        : `"${file}" is not in ${files.name}. Add it there`;
  throw new InputError(`${place}: ${fault}, or remove the line.`);
}

/** Gathers the tables in a scratch DuckDB, which can join and sort more than fits in memory. Gives warnings. */
export async function stage(engine: Engine, tables: readonly SamTable[], namespace?: string): Promise<string[]> {
  const [files, second] = tables.filter(({ kind }) => kind === 'files');
  if (!files || second)
    throw new InputError('Give one table of files, with any tables of metadata and lineage beside it.');
  const own = FILE_COLUMNS.map(
    (name) =>
      `${name === 'namespace' && namespace ? `coalesce(${files.column(name)}, ${literal(namespace)})` : files.column(name)} AS ${name}`,
  );
  await engine.run(`
    CREATE TABLE files AS SELECT ${[...own, ...files.others.map(([, sql], i) => `${sql} AS other_${i}`)]} ${files.from};
    CREATE TABLE known AS SELECT spec, arg_min(n, rank) AS n, count_if(rank = best) AS matches FROM (
      SELECT *, min(rank) OVER (PARTITION BY spec) AS best FROM (
        SELECT fid AS spec, rowid AS n, 0 AS rank FROM files UNION ALL SELECT namespace || ':' || name, rowid, 1 FROM files
        UNION ALL SELECT name, rowid, 2 FROM files) WHERE spec IS NOT NULL) GROUP BY spec;
    CREATE TABLE pairs (n BIGINT, key TEXT, value TEXT, number TEXT, decimal_comma BOOLEAN, type TEXT, line BIGINT);
    CREATE TABLE links (n BIGINT, parent TEXT)`);
  const warnings = await refuseSummaries(engine, files);
  for (const [i, [heading]] of files.others.entries()) {
    await engine.run(
      `INSERT INTO pairs SELECT rowid, ${literal(heading)}, other_${i}, other_${i}, ${files.hasDecimalComma}, NULL, 0 FROM files WHERE other_${i} IS NOT NULL`,
    );
  }
  for (const table of tables.filter((one) => one !== files)) {
    const { column, from, kind } = table;
    const key = `concat(${column('category')} || '.', ${column('key')})`;
    const fields =
      kind === 'lineage'
        ? `${column('child')} AS file, ${column('parent')} AS key`
        : `${column('file')} AS file, ${key} AS key, ${column('value')} AS value, lower(${column('type')}) AS type`;
    await engine.run(`CREATE OR REPLACE TABLE given AS SELECT ${fields} ${from}`);
    await refuseStrays(engine, table, files);
    await engine.run(
      kind === 'lineage'
        ? `INSERT INTO links SELECT c.n, coalesce(f.fid, f.namespace || ':' || f.name, key) FROM given JOIN known c ON c.spec = file
            LEFT JOIN known p ON p.spec = key AND p.matches = 1 LEFT JOIN files f ON f.rowid = p.n`
        : `INSERT INTO pairs SELECT n, key, value, value, ${table.hasDecimalComma}, type, given.rowid FROM given JOIN known ON spec = file WHERE value IS NOT NULL`,
    );
  }
  await readNumbers(engine);
  await readTimes(engine, files);
  return warnings;
}
