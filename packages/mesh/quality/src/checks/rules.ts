import type { Rule } from '@cadastre/contract/contract';
import type { Value } from '@cadastre/contract/values';
import type { StoredColumn } from './column.ts';
import { withCoverage } from './coverage.ts';
import { hasOwnCheck, kindOfRule, type ValueKind } from './derive.ts';
import { notEvaluated, type Probe, passedIf, settled, type Verdict } from './model.ts';
import { patternProbe } from './pattern.ts';
import type { TableReader } from './table-reader.ts';
import { keyProbe } from './unique.ts';
import { enumProbe, missingProbe, nullProbe, rangeProbe } from './values.ts';

const uniqueProbe = (column: StoredColumn, reader: TableReader): Probe => keyProbe([column], reader);

const OWN = { null_rate: nullProbe, unique: uniqueProbe, range: rangeProbe, enum: enumProbe, pattern: patternProbe };

/** What counts as missing where a rule lists nothing. */
const MISSING = [null, ''];

function counter(column: StoredColumn, reader: TableReader, { metric, values, pattern }: Rule): Probe | Promise<Probe> {
  if (metric === 'duplicateValues') return uniqueProbe(column, reader);
  if (metric === 'nullValues') return missingProbe(column, reader, [null]);
  if (metric === 'missingValues') return missingProbe(column, reader, values ?? MISSING);
  return values ? enumProbe(column, reader, values) : patternProbe(column, reader, { pattern });
}

/** Holds a count of offending rows to a rule's limit. */
function judged(verdict: Verdict, rule: Rule, rows: number): Verdict {
  const { max, exclusive_max, unit } = rule;
  if (typeof verdict.observed !== 'number') return verdict;
  const found = verdict.observed;
  // Rounded, because 0.07 * 10000 is a little more than 700.
  const most = unit === 'percent' ? Number(((max * rows) / 100).toPrecision(15)) : max;
  const holds = found === 0 || (exclusive_max ? found < most : found <= most);
  const allowed = max === 0 ? 'none' : `${exclusive_max ? 'under' : 'up to'} ${max}${unit === 'percent' ? '%' : ''}`;
  const scale = kindOfRule(rule) === 'null_rate' ? Math.max(rows, 1) : 1;
  return {
    status: passedIf(holds),
    observed: found / scale,
    threshold: most / scale,
    message: `${verdict.message}; ${allowed} allowed`,
    samples: holds ? [] : verdict.samples,
    cause: verdict.cause,
  };
}

/** One verdict for all the rules of a kind: it passes only if each does. */
function worstOf(verdicts: readonly Verdict[]): Verdict {
  const failed = verdicts.filter(({ status }) => status === 'failed');
  const open = verdicts.filter(({ status }) => status === 'not_evaluated');
  const told = [failed, open].find((some) => some.length > 0) ?? verdicts;
  return { ...(told[0] as Verdict), message: told.map(({ message }) => message).join('. Also ') };
}

/** The check of one kind on a column's values: what the field's own keys say, and each of its further rules. */
export async function valueProbe(kind: ValueKind, column: StoredColumn, reader: TableReader): Promise<Probe> {
  const { field, rows } = column;
  if (rows === 0 && field.is_nullable) return settled(notEvaluated('no_column', 'no file with rows has the column'));
  const probes: Probe[] = hasOwnCheck(field, kind) ? [await OWN[kind](column, reader)] : [];
  for (const rule of field.constraints?.rules?.filter((one) => kindOfRule(one) === kind) ?? []) {
    const { aggregates, conclude } = await counter(column, reader, rule);
    probes.push({ aggregates, conclude: async (answers) => judged(await conclude(answers), rule, rows) });
  }
  const conclude = async (answers: readonly Value[]): Promise<Verdict> => {
    const [left, verdicts]: [Value[], Verdict[]] = [[...answers], []];
    for (const probe of probes) verdicts.push(await probe.conclude(left.splice(0, probe.aggregates.length)));
    return worstOf(verdicts);
  };
  const probe = { aggregates: probes.flatMap(({ aggregates }) => aggregates), conclude };
  // Patterns and lengths look at a value's text, whatever its type.
  const isOnText =
    kind === 'pattern' || (kind === 'range' && (field.constraints?.min ?? field.constraints?.max) === undefined);
  return kind === 'null_rate' ? probe : withCoverage(probe, column, !isOnText);
}
