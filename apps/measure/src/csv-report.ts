import type { Measurement } from '@cadastre/advisor/measure';
import { csvLine } from '@cadastre/output/csv';

const COLUMNS = ['section', 'arrangement', 'store', 'item', 'constant', 'figure', 'value'] as const;

type Place = Partial<Record<(typeof COLUMNS)[number], unknown>>;

/** One figure on each line, so that a pivot table can arrange them in any way. */
export function csvOf(measurement: Measurement): string {
  const {
    rows,
    fileConstant: constant,
    constantBasis,
    format,
    arrangements,
    sweep,
    breakEven,
    rankings,
    search,
    workspace,
  } = measurement;
  const lines = [csvLine(COLUMNS)];
  const add = (place: Place, figures: object): void => {
    for (const [figure, value] of Object.entries(figures)) {
      const line: Place = { ...place, figure, value };
      lines.push(csvLine(COLUMNS.map((column) => line[column])));
    }
  };

  add({ section: 'scenario' }, { rows, fileConstant: constant, constantBasis, format });
  for (const [arrangement, { costs: _, questions, mixes, stores, ...counts }] of Object.entries(arrangements)) {
    add({ section: 'arrangement', arrangement }, counts);
    for (const [item, price] of Object.entries(questions))
      add({ section: 'question', arrangement, item, constant }, price);
    for (const [item, price] of Object.entries(mixes)) add({ section: 'mix', arrangement, item, constant }, price);
    for (const { name: store, key, files, rows, questions } of stores) {
      add({ section: 'store', arrangement, store }, { key: key.join(' '), files, rows });
      for (const [item, price] of Object.entries(questions))
        add({ section: 'store question', arrangement, store, item, constant }, price);
    }
  }
  for (const { mix: item, cost, ...place } of sweep) add({ section: 'sweep', item, ...place }, { cost });
  for (const { mix: item, between, constant, cheaperBelow } of breakEven) {
    add({ section: 'break-even', arrangement: between.join(' / '), item, constant }, { cheaperBelow });
  }
  for (const { between, holds, flipsWithConstant, flipsWithMix } of rankings) {
    const flips = { flipsWithConstant: flipsWithConstant.join(' '), flipsWithMix: flipsWithMix.join(' ') };
    add({ section: 'ranking', arrangement: between.join(' / ') }, { holds, ...flips });
  }
  for (const [section, round] of [
    ['search fresh', search?.fresh],
    ['search changed', search?.changed],
  ] as const) {
    for (const { task: item, ...figures } of round?.tasks ?? []) add({ section, item }, figures);
    if (round)
      add({ section, item: 'total' }, { withoutCatalog: round.withoutCatalog, withCatalog: round.withCatalog });
  }
  for (const { asset: item, degree } of search?.changed?.stale ?? [])
    add({ section: 'search stale', item }, { degree });
  if (workspace)
    add({ section: 'workspace' }, { entries: workspace.entries, ...workspace.stale, unchecked: workspace.unchecked });
  for (const { asset: item, input } of workspace?.behind ?? []) add({ section: 'workspace', item }, { behind: input });
  for (const item of workspace?.unmeasured ?? []) add({ section: 'workspace', item }, { unmeasured: true });
  return lines.join('');
}
