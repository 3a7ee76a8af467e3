import type { Router } from '@cadastre/catalog/router';
import { suggest } from '@cadastre/core/suggest';
import type { PricedQuestion } from '@cadastre/cost/arrangement';
import { predicateOf } from '@cadastre/cost/predicate';
import { keyTest } from '@cadastre/cost/prune';
import type { Engine } from '@cadastre/lake/query/engine';
import { inSteps } from '@cadastre/system/progress';
import { type Arrangement, arrangementOf, groupsOrReport } from './arrangements.ts';
import type { ScenarioDocument } from './document.ts';
import { type Rows, rowsOf } from './rows.ts';

/** For each question in a mix, how often it is asked. */
export type Mix = Readonly<Record<string, number>>;

/** A scenario with every name resolved and every file counted. Pricing it needs no more reading. */
export interface Model {
  readonly rows: Rows;
  readonly arrangements: readonly Arrangement[];
  readonly questions: ReadonlyMap<string, PricedQuestion>;
  readonly mixes: ReadonlyMap<string, Mix>;
}

function mixesOf(document: ScenarioDocument): Map<string, Mix> {
  const names = Object.keys(document.scenario.questions);
  const { mixes = { all: Object.fromEntries(names.map((name) => [name, 1])) } } = document.scenario;
  for (const [mix, counts] of Object.entries(mixes)) {
    for (const name of Object.keys(counts).filter((question) => !names.includes(question))) {
      document.report(['mixes', mix, name], `Unknown question "${name}". ${suggest(name, names)}`);
    }
  }
  return new Map(Object.entries(mixes));
}

/** With `only`, other arrangements are not counted. */
export async function modelOf(
  document: ScenarioDocument,
  engine: Engine,
  only?: readonly string[],
  route?: Router,
): Promise<Model> {
  const mixes = mixesOf(document);
  const rows = await rowsOf(document, engine, route);
  const { columns } = rows;
  const asked = Object.entries(document.scenario.questions).map(([name, { select, where = {}, forEach }]) => {
    const path = ['questions', name];
    return {
      name,
      selected: document.columns(columns, select, [...path, 'select']).length,
      filters: document.filters(columns, where, [...path, 'where']),
      each: forEach === undefined ? undefined : document.column(columns, forEach, [...path, 'forEach']),
    };
  });

  const arrangements: Arrangement[] = [];
  for await (const [name, spec] of inSteps(
    Object.entries(document.scenario.arrangements),
    ([name]) => `Measuring ${name}`,
  )) {
    if (!only || only.includes(name)) arrangements.push(await arrangementOf(document, rows, name, spec));
  }
  const questions = new Map<string, PricedQuestion>();
  for (const { name, selected, filters, each } of asked) {
    const groups = each ? await groupsOrReport(document, rows, [each], ['questions', name, 'forEach']) : [];
    const isAsked = keyTest(each ? [each] : [], predicateOf(filters));
    const values = new Set(groups.filter((group) => isAsked(group.values)).flatMap((group) => group.values));
    questions.set(name, { selected, filters, forEach: each && { column: each.name, values } });
  }
  document.stopOnProblems();
  return { rows, arrangements, questions, mixes };
}
