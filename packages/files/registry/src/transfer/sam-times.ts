import { InputError } from '@cadastre/core/errors';
import { isoTime, SHORT_YEAR } from '@cadastre/lake/files/text/times';
import type { Engine } from '@cadastre/lake/query/engine';
import { matches } from '@cadastre/lake/query/quote';
import { FILE_COLUMNS, type SamTable } from './sam-tables.ts';

const TIME_COLUMNS = FILE_COLUMNS.filter((name) => name.endsWith('_timestamp'));

/** Seconds and ISO 8601, which the import reads as they are. */
const PLAIN = '\\d+(\\.\\d+)?|\\d{4}-\\d\\d-\\d\\d([ T][\\d:.+Z-]+)?';

/**
 * Respells the staged files' times in ISO 8601. A date such as 01/02/2024 is read in the order that the table's other
 * dates show. A year of two digits could stand at either end, so it is left for the import to refuse.
 */
export async function readTimes(engine: Engine, files: SamTable): Promise<void> {
  const given = TIME_COLUMNS.map(
    (name) => `SELECT rowid AS n, '${name}' AS field, ${name} AS text FROM files WHERE NOT ${matches(name, PLAIN)}`,
  );
  await engine.run(`CREATE TABLE times AS
    SELECT *, ${isoTime('text', 'dmy')} AS dmy, ${isoTime('text', 'mdy')} AS mdy
    FROM (${given.join(' UNION ALL ')}) WHERE NOT ${matches('text', SHORT_YEAR)}`);
  const orders = (
    await engine.texts(`SELECT DISTINCT if(mdy IS NULL, 'dmy', 'mdy') FROM times WHERE (dmy IS NULL) != (mdy IS NULL)`)
  ).flat();
  if (orders.length !== 1) {
    const [[row, text] = []] = await engine.texts('SELECT n, text FROM times WHERE dmy != mdy ORDER BY n LIMIT 1');
    if (row) {
      const place = `${files.name}:${(await files.lines())(Number(row))}`;
      throw new InputError(`${place}: "${text}" could have its day or its month first. Write dates as 2024-01-31.`);
    }
  }
  const time = orders[0] === 'mdy' ? 'coalesce(mdy, dmy, text)' : 'coalesce(dmy, mdy, text)';
  for (const name of TIME_COLUMNS)
    await engine.run(`UPDATE files SET ${name} = ${time} FROM times WHERE n = files.rowid AND field = '${name}'`);
}
