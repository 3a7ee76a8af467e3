import type { LayoutSpec } from '@cadastre/cost/layout';
import { LAYOUT_FLAGS } from '@cadastre/cost/layout-text';
import { InvalidArgumentError } from 'commander';
import { keyList, wholeNumber } from './option-values.ts';

export const rowCount = wholeNumber(1, 1e12);

/** A layout as reports spell it: flags of `repartition` with their values, between semicolons. A key needs no flag at the start. */
export function layoutValue(text: string): LayoutSpec {
  const spec: Partial<Record<keyof LayoutSpec, unknown>> = { key: [] };
  for (const [i, part] of text.split(';').entries()) {
    const [, flag, value = ''] = /^\s*(?:--)?([\w-]+)[\s=]+(\S.*)$/s.exec(part) ?? [];
    const [member] = Object.entries(LAYOUT_FLAGS).find(([, own]) => own === flag) ?? [];
    if (member) spec[member as keyof LayoutSpec] = member.endsWith('Rows') ? rowCount(value.trim()) : keyList(value);
    else if (i === 0) spec.key = keyList(part);
    else {
      const flags = Object.values(LAYOUT_FLAGS).slice(1).join(', ');
      throw new InvalidArgumentError(`After each semicolon, give one of ${flags}, and its value.`);
    }
  }
  return spec as LayoutSpec;
}
