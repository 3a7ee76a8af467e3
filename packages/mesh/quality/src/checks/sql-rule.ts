import type { Entity } from '@cadastre/catalog/contracts/contracts';
import { namesOf } from '@cadastre/contract/columns';
import type { SqlRule } from '@cadastre/contract/contract';
import type { FileRecord } from '@cadastre/contract/survey';
import { valueText } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { InputError, messageOf, PartialTableError, StorageError } from '@cadastre/core/errors';
import { clipped, count, sameName } from '@cadastre/core/text';
import { engineFailure } from '@cadastre/lake/query/engine';
import { identifier } from '@cadastre/lake/query/quote';
import type { ReadFiles } from '@cadastre/sql/confined/engine';
import { parseRule, type Rule, type Scope, scopeOf } from '@cadastre/sql/confined/rule';
import { type Offenders, RuleMistake, runRule, withNeededFiles } from '@cadastre/sql/confined/run-rule';
import { nameOf } from '@cadastre/sql/plan';
import { digestOf, fileDigests, readingOf } from './cache.ts';
import { causeOf, type FileCounts, inPartitions, plainKeyOf } from './cause.ts';
import { type Context, withoutTable } from './context.ts';
import { notEvaluated, passedIf, type Verdict } from './model.ts';
import type { RuleTable } from './rule-tables.ts';
import { MOST_SAMPLES } from './table-reader.ts';

const counted = (found: number): Verdict => ({
  status: passedIf(found === 0),
  observed: found,
  message: count(found, 'offending row'),
});

/** A rule that cannot run fails, since otherwise a slip in it would turn it off. */
const mistaken = (why: string): Verdict => ({
  status: 'failed',
  observed: null,
  message: `the rule cannot run: ${why}`,
});

/** The engine's message without the statement that it quotes. */
export const causeIn = (error: unknown): string =>
  (messageOf(error).split(/\n\nLINE |\n {2}/)[0] ?? '').replace(/\s*\n\s*/g, ' ');

async function cachedScope({ engine, cache }: Context, rule: Rule): Promise<Scope> {
  const question = digestOf('scope', rule.sql);
  const scope = (cache.recall(question).get(question) as Scope | undefined) ?? (await scopeOf(engine, rule));
  cache.keep(question, [[question, scope]]);
  return scope;
}

/** The rule as `cadastre sql` takes it, which knows an asset only by its own name. */
function queryOf(rule: Rule, tables: readonly RuleTable[]): string {
  const aliases = rule.tables.flatMap(([reference], i) => {
    const { name } = at(tables, i);
    return sameName(nameOf(reference), name) ? [] : `${identifier(reference.table)} AS (FROM ${identifier(name)})`;
  });
  const sql = rule.sql.trim();
  return aliases.length ? `WITH ${aliases.join(', ')} FROM (\n${sql.replace(/;$/, '')}\n)` : sql;
}

/** Where the result has a table's partition key, the files of the partitions that it names. */
async function byPartition(offenders: Offenders, { survey, files }: ReadFiles): Promise<FileCounts> {
  const key = plainKeyOf(survey);
  const hasKey = key.length > 0 && key.every(({ name }) => offenders.columns.some((own) => sameName(own, name)));
  return inPartitions(key, files, hasKey ? await offenders.countsBy(namesOf(key)) : []);
}

async function samplesOf(offenders: Offenders): Promise<string[]> {
  const rows = await offenders.samples(MOST_SAMPLES);
  return rows.map((row) =>
    clipped(row.map((value, i) => `${offenders.columns[i]}=${valueText(value)}`).join(', '), 200),
  );
}

/** A rule that judges each row by itself reads only files that are not known to pass. Another runs again if any file changed. */
async function verdictOn(context: Context, own: string, rule: Rule, tables: readonly RuleTable[]): Promise<Verdict> {
  const planned = await withNeededFiles(
    rule,
    tables.map(({ assets }) => assets),
  );
  const [scope, assets] = [await cachedScope(context, rule), planned.flat()];
  const isPerRow = scope === 'row' && assets.length === 1;
  const question = digestOf('rule', rule.sql, assets.map(readingOf));
  const digests = assets.map((asset) => asset.files.map(fileDigests(asset)));
  const parts = isPerRow ? at(digests, 0) : [digestOf(digests)];
  const clean = scope === 'run' ? new Map() : context.cache.recall(question);
  const keepClean = (offending?: ReadonlyMap<FileRecord, number>): void =>
    context.cache.keepAll(
      question,
      parts.filter((_, i) => !offending?.has(at(at(assets, 0).files, i))),
    );
  // With no file to read, it still has to be shown to fit its tables.
  if (parts.length > 0 && parts.every((digest) => clean.has(digest))) {
    keepClean();
    return counted(0);
  }
  const unproven = isPerRow
    ? [assets.map((asset) => ({ ...asset, files: asset.files.filter((_, i) => !clean.has(at(parts, i))) }))]
    : planned;
  const verdict = await runRule(rule, unproven, { isPerRow, explainer: context.engine }, async (offenders) => {
    const place = Math.max(
      0,
      tables.findIndex(({ name }) => name === own),
    );
    const [table, [asset, other] = []] = [tables[place], planned[place]];
    // An expression can make any column of the result from a personal one.
    const samples = tables.some(({ hasSecrets }) => hasSecrets) ? [] : await samplesOf(offenders);
    const byKey = asset && !other && !isPerRow ? await byPartition(offenders, asset) : undefined;
    const inFiles = await offenders.byFile();
    if (inFiles) keepClean(inFiles);
    const cause = causeOf(
      table?.name ?? own,
      asset?.survey ?? { partitionKey: [] },
      inFiles ?? byKey ?? new Map(),
      queryOf(rule, tables),
    );
    return { ...counted(offenders.count), samples, cause };
  });
  if (!verdict) keepClean();
  return verdict ?? counted(0);
}

async function failureOf(context: Context, error: unknown, tables: readonly RuleTable[]): Promise<Verdict> {
  if (error instanceof RuleMistake) return mistaken(causeIn(error));
  const cause = engineFailure(await context.engine.explained(error));
  if (cause instanceof PartialTableError) return withoutTable(context, { state: 'partial', message: cause.message });
  // The engine's words can quote a row.
  const words = tables.some(({ hasSecrets }) => hasSecrets)
    ? (/^[\w ]+ Error/.exec(cause.message)?.[0] ?? 'an error')
    : causeIn(cause);
  return cause instanceof StorageError
    ? notEvaluated('unreachable', `the rows cannot be read: ${words}`)
    : mistaken(words);
}

/** Counts the rows that a rule's query gives. It always runs on this machine. `own` is the name of the entity's table. */
export async function sqlRuleVerdict(
  context: Context,
  entity: Entity,
  own: string,
  { sql }: SqlRule,
): Promise<Verdict> {
  const tables: RuleTable[] = [];
  let rule: Rule;
  try {
    rule = await parseRule(context.engine, sql);
    for (const [reference] of rule.tables) {
      const table = await context.ruleTable(entity, nameOf(reference));
      if (table.state !== 'open') return withoutTable(context, table);
      tables.push(table);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return mistaken(causeIn(error));
  }
  return verdictOn(context, own, rule, tables).catch((error) => failureOf(context, error, tables));
}
