import { distinct } from '@cadastre/core/collections';
import { compareText } from '@cadastre/core/text';
import { type Described, holds, matches } from './evaluate.ts';
import { type Condition, type DatasetSelector, leavesOf, type NameMatch } from './plan.ts';

export interface Listed extends Described {
  readonly namespace: string;
  readonly name: string;
}

export interface DatasetSource<D extends Listed> {
  /** It may give more than match. */
  candidates(match: NameMatch): Promise<readonly D[]>;
  childrenOf(datasets: readonly D[]): Promise<readonly D[]>;
  parentsOf(dataset: D): Promise<readonly D[]>;
}

export const didOf = ({ namespace, name }: Listed): string => `${namespace}:${name}`;

export function byName(a: Listed, b: Listed): number {
  return compareText(a.namespace, b.namespace) || compareText(a.name, b.name);
}

export function isNamed(record: Listed, match: NameMatch): boolean {
  if (match.namespace !== undefined && record.namespace !== match.namespace) return false;
  return 'name' in match ? record.name === match.name : !match.pattern || matches(match.pattern, record.name);
}

async function keep<D extends Listed>(datasets: D[], having: Condition, source: DatasetSource<D>): Promise<D[]> {
  const needsParents = leavesOf(having).some((leaf) => leaf.kind === 'attribute' && leaf.name.startsWith('parent_'));
  const kept: D[] = [];
  for (const dataset of datasets) {
    const parents = needsParents ? await source.parentsOf(dataset) : [];
    const names = {
      parent_name: parents.map(({ name }) => name),
      parent_namespace: parents.map(({ namespace }) => namespace),
    };
    if (holds(having, { ...dataset, ...names })) kept.push(dataset);
  }
  return kept;
}

/** Each selected dataset once, in name order. */
export async function selectDatasets<D extends Listed>(
  selectors: readonly DatasetSelector[],
  source: DatasetSource<D>,
): Promise<D[]> {
  const selected: D[][] = [];
  for (const { match, subsets, having } of selectors) {
    let level = (await source.candidates(match)).filter((dataset) => isNamed(dataset, match));
    const found = new Map(level.map((dataset) => [didOf(dataset), dataset]));
    while (subsets && level.length) {
      level = (await source.childrenOf(level)).filter((dataset) => !found.has(didOf(dataset)));
      for (const dataset of level) found.set(didOf(dataset), dataset);
      if (subsets === 'direct') break;
    }
    selected.push(having ? await keep([...found.values()], having, source) : [...found.values()]);
  }
  return distinct(selected.flat(), didOf).sort(byName);
}
