import { shellWord } from '@cadastre/core/text';
import { keyText } from './key.ts';
import type { LayoutSpec } from './layout.ts';

/** The flag of `repartition` for each member of a spec. */
export const LAYOUT_FLAGS = {
  key: 'key',
  orderBy: 'order-by',
  rowGroupRows: 'row-group-rows',
  fileRows: 'file-rows',
  bloomFilters: 'bloom-filters',
} as const satisfies Record<keyof LayoutSpec, string>;

/** The members of a spec that are set, each with its flag and its value as it is typed. */
export function layoutParts(spec: LayoutSpec): { member: keyof LayoutSpec; flag: string; value: string }[] {
  return (Object.keys(LAYOUT_FLAGS) as (keyof LayoutSpec)[]).flatMap((member) => {
    const given = spec[member];
    const value =
      member === 'key' ? keyText(spec.key) : typeof given === 'object' ? given.join(', ') : `${given ?? ''}`;
    return value ? { member, flag: LAYOUT_FLAGS[member], value } : [];
  });
}

/** As `advise --compare` takes it: `key month(day); order-by bands8(account), amount; row-group-rows 30720`. */
export function layoutText(spec: LayoutSpec): string {
  return layoutParts(spec)
    .map(({ flag, value }) => `${flag} ${value}`)
    .join('; ');
}

const quoted = (name: string): string => `'${JSON.stringify(name).slice(1, -1).replaceAll("'", "\\'")}'`;

/** The lines that declare a layout in `defineProduct`. */
export function definitionLines(spec: LayoutSpec): string[] {
  return layoutParts(spec).map(({ member }) => {
    const given = spec[member];
    const value = typeof given === 'object' ? `[${given.map(quoted).join(', ')}]` : given;
    return `${member === 'key' ? 'partitionKey' : member}: ${value},`;
  });
}

export function repartitionCommand(asset: string, layout: LayoutSpec): string {
  const flags = layoutParts(layout).map(({ member, flag, value }) => {
    const given = layout[member];
    return `--${flag} ${shellWord((typeof given === 'object' && given.join(',')) || value)}`;
  });
  return `cadastre repartition ${shellWord(asset)} ${flags.join(' ')}`;
}

/** The parts of a layout that advice credits with a saving, in the order in which it adds them. */
export const LAYOUT_PARTS = {
  compaction: 'Compaction',
  key: 'Partition key',
  order: 'Order of rows',
  sizes: 'Sizes of files and row groups',
  bloomFilters: 'Bloom filters',
} as const;

/** Cut off and not rounded, so that no saving shows as 100%. */
export const percent = (part: number, whole: number): string =>
  `${whole ? Math.trunc((1000 * part) / whole) / 10 : 0}%`;
