import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { findColumn } from '@cadastre/contract/columns';
import { memoized } from '@cadastre/core/collections';
import { jsonText, member } from '@cadastre/core/json';
import type { Condition } from '@cadastre/mql/plan';
import { MESH } from '../access.ts';
import { framed } from '../framing.ts';
import { type FileLine, recordOf } from '../store/file-rows.ts';

const BOUND = /^(?:min|max)\.(.*)$/s;
const IN_MESH = `"namespace":"${MESH}"`;

/**
 * The store has the bounds that members may see. For the public, a `mesh:` file has no `min.*` or `max.*` of a column that
 * no contract describes: not in its record, and not for a condition or an order. What is not known to be open is withheld,
 * since the store may be ahead of the policy.
 */
export class PublicBounds {
  constructor(private readonly policy: PrivacyPolicy) {}

  /** The assets whose bounds of a column may be shown. */
  private readonly openIn = memoized((column: string): ReadonlySet<string> => {
    const open = this.policy.contracts.catalog.entries.filter(
      (entry) => findColumn(entry.columns, column) && !this.policy.asset(entry).withholds(column),
    );
    return new Set(open.map(({ name }) => name));
  });

  /** Which files show a key, or `undefined` if all do. */
  filesShowing(key: string): Condition | undefined {
    const column = BOUND.exec(key)?.[1];
    if (column === undefined) return undefined;
    const others: Condition = {
      kind: 'attribute',
      name: 'namespace',
      test: { kind: 'compare', op: '!=', value: MESH },
    };
    const values = [...this.openIn(column)];
    if (values.length === 0) return others;
    return {
      kind: 'or',
      parts: [others, { kind: 'value', key: 'file.asset', steps: [], test: { kind: 'one', values } }],
    };
  }

  /** The same condition, for which a withheld key is missing. */
  condition(condition: Condition): Condition {
    if ('parts' in condition) return { ...condition, parts: condition.parts.map((part) => this.condition(part)) };
    if (condition.kind === 'not') return { ...condition, part: this.condition(condition.part) };
    const showing = 'key' in condition ? this.filesShowing(condition.key) : undefined;
    return showing ? { kind: 'and', parts: [condition, showing] } : condition;
  }

  /** Whether a key's very name may be a value, as that of a column that was named by a row. */
  hidesKey(key: string): boolean {
    const column = BOUND.exec(key)?.[1];
    return column !== undefined && this.policy.withheldNames().has(column);
  }

  lines(lines: readonly FileLine[]): FileLine[] {
    return lines.map(([no, text]) => [no, this.record(text)]);
  }

  /** The same for lines that have been `framed`. */
  bytes(bytes: Buffer, prefix: string): Buffer {
    if (!bytes.includes(IN_MESH)) return bytes;
    const lines = bytes.toString().slice(prefix.length, -1).split(`\n${prefix}`);
    return framed(
      lines.map((text) => this.record(text)),
      prefix,
    );
  }

  private record(text: string): string {
    if (!text.includes(IN_MESH)) return text;
    const record = recordOf(text);
    const { namespace, metadata } = record;
    if (namespace !== MESH || !metadata) return text;
    const asset = String(member(metadata, 'file.asset'));
    const shown = Object.entries(metadata).filter(([key]) => {
      const column = BOUND.exec(key)?.[1];
      return column === undefined || this.openIn(column).has(asset);
    });
    return jsonText({ ...record, metadata: Object.fromEntries(shown) });
  }
}
