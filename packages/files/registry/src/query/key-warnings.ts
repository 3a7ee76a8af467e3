import { distinct } from '@cadastre/core/collections';
import { type Json, jsonText, type Scalar, typeOf } from '@cadastre/core/json';
import { clipped } from '@cadastre/core/text';
import { ATTRIBUTES, keyText } from '@cadastre/mql/attributes';
import { parseTime } from '@cadastre/mql/constants';
import { valuesAt } from '@cadastre/mql/evaluate';
import {
  type Condition,
  type FilePlan,
  IS_NULL,
  keysNamedBy,
  leavesOf,
  type Place,
  type ValueTest,
} from '@cadastre/mql/plan';
import { didYouMean } from '../errors.ts';
import { usedKeys } from '../store/definitions.ts';
import { readFiles } from '../store/file-rows.ts';
import type { Store } from '../store/store.ts';
import { Compiler, type Resolved } from './compile.ts';
import { foundInIntake } from './intake.ts';
import { plannedRows } from './planned.ts';
import { MOST_WARNINGS } from './resolve.ts';

type ValueType = ReturnType<typeof typeOf>;

/** For each type, a test that all of its values pass. */
const OF_TYPE: Record<ValueType, ValueTest> = {
  number: { kind: 'or', parts: (['<', '>='] as const).map((op) => ({ kind: 'compare', op, value: 0 })) },
  string: { kind: 'compare', op: '>=', value: '' },
  boolean: { kind: 'one', values: [true, false] },
};
const ALL_TYPES = Object.keys(OF_TYPE) as ValueType[];
const TYPE_NAMES = { number: 'a number', string: 'text', boolean: 'a boolean' };
const COLUMN_TYPES = { BIGINT: 'number', DOUBLE: 'number', TEXT: 'string', BOOLEAN: 'boolean' };

/** What people write for a null partition. To MQL these are texts like any other. */
const NULL_WORD = /^(null|none|__HIVE_DEFAULT_PARTITION__)$/i;

/** Each may cost a few statements. */
const MOST_CHECKED = 10;

/** For each store, until when a comparison is known to fit its key, so that a query that is repeated is checked seldom. */
const fitting = new WeakMap<Store, Map<string, number>>();
const FITTING = { most: 10_000, milliseconds: 60_000 };

/** A key's place, what it is compared with, and the files among which its values are looked for. */
interface Compared extends Place {
  readonly constants: readonly Scalar[];
  readonly source: FilePlan;
}

function constantsOf(test: ValueTest): readonly Scalar[] {
  if (test === IS_NULL) return [];
  if ('parts' in test) return test.parts.flatMap(constantsOf);
  if (test.kind === 'match') return [''];
  return test.kind === 'compare' ? [test.value] : test.values;
}

/** One key may hold numbers in one dataset and text in another. */
function sourceOf(plan: FilePlan): FilePlan {
  if (plan.kind === 'members') return plan;
  return 'input' in plan && plan.kind !== 'relatives' ? sourceOf(plan.input) : { kind: 'all' };
}

function comparisonsIn(step: FilePlan): Compared[] {
  if (step.kind !== 'where') return [];
  return leavesOf(step.condition).flatMap((leaf) => {
    if (leaf.kind !== 'value') return [];
    return { key: leaf.key, steps: leaf.steps, constants: constantsOf(leaf.test), source: sourceOf(step.input) };
  });
}

const typesIn = ({ constants }: Compared): ValueType[] => [...new Set(constants.map(typeOf))];
const hasNullWord = ({ constants }: Compared): boolean =>
  constants.some((constant) => typeof constant === 'string' && NULL_WORD.test(constant));

function mismatchText(compared: Compared, example: Scalar): string {
  const [{ key, constants }, given] = [compared, typesIn(compared)];
  const parameter = constants.find((constant) => /^\$\w+$/.test(String(constant)));
  if (parameter) return `${parameter} was given no value, so it is text, and the values of ${keyText(key)} are not.`;
  const [type, shown] = [typeOf(example), jsonText(typeof example === 'string' ? clipped(example, 40) : example)];
  const isDate = typeof example === 'string' && parseTime(example) !== undefined && given.includes('number');
  const wrong = isDate ? 'a number or date()' : given.map((one) => TYPE_NAMES[one]).join(' or ');
  const fix = type === 'string' ? 'as text, in quotes' : `as ${TYPE_NAMES[type]}, without quotes`;
  return `${keyText(key)} is compared with ${wrong}, but its values have another type, so none matches. Write the value ${fix}, such as ${shown}.`;
}

/** Judges the keys that some steps of a plan name. */
export class KeyWarnings {
  constructor(
    private readonly store: Store,
    private readonly resolved: Resolved,
    private readonly signal?: AbortSignal,
  ) {}

  async of(steps: readonly FilePlan[]): Promise<string[]> {
    const unknown = await this.unknownKeys([...new Set(steps.flatMap(keysNamedBy))]);
    const known = steps.flatMap(comparisonsIn).filter(({ key }) => !unknown.has(key));
    const warnings = new Set(unknown.values());
    for (const compared of distinct(known, (one) => this.idOf(one)).slice(0, MOST_CHECKED)) {
      const warning = await this.typeWarning(compared);
      if (warning) warnings.add(warning);
    }
    return [...warnings];
  }

  /** By key, a warning that no file has it. */
  private async unknownKeys(named: readonly string[]): Promise<Map<string, string>> {
    const recent = await this.store.recentDefinitions();
    if (named.every((key) => recent.key.get(key)?.isUsed)) return new Map();
    const definitions = await this.store.definitions();
    const shown = usedKeys(definitions).filter((key) => !this.resolved.bounds?.hidesKey(key));
    const choices = [...shown, ...Object.keys(ATTRIBUTES.files)];
    const unknown = named.filter((key) => !definitions.key.get(key)?.isUsed).slice(0, MOST_WARNINGS);
    return new Map(unknown.map((key) => [key, `No file has the key ${key}.${didYouMean(key, choices)}`]));
  }

  private idOf(compared: Compared): string {
    const { key, steps, source } = compared;
    const { datasets, bounds } = this.resolved;
    const ids = source.kind === 'members' && datasets.get(source.selectors);
    return JSON.stringify([key, steps, typesIn(compared), hasNullWord(compared), ids, bounds !== undefined]);
  }

  private async typeWarning(compared: Compared): Promise<string | undefined> {
    const [{ key }, given, id] = [compared, typesIn(compared), this.idOf(compared)];
    if (hasNullWord(compared) && (await this.valuesOfOne(compared, [IS_NULL])).length)
      return `${keyText(key)} is null in some files, and no text matches that. To find them, write: ${keyText(key)} is null`;
    const { column, hasPairs } = (await this.store.recentDefinitions()).key.get(key) ?? {};
    if (column && hasPairs === false && given.some((type) => type === COLUMN_TYPES[column.type])) return undefined;
    const known = fitting.get(this.store) ?? new Map<string, number>();
    if ((known.get(id) ?? 0) > Date.now()) return undefined;

    const some = (types: readonly ValueType[]): Promise<Json[]> =>
      this.valuesOfOne(
        compared,
        types.map((type) => OF_TYPE[type]),
      );
    // Any value is soon found, and mostly it settles the matter.
    const values = (await some(ALL_TYPES)).filter((value) => typeof value !== 'object');
    const [example] = values;
    const isOfOtherType = example !== undefined && !values.some((value) => given.includes(typeOf(value)));
    if (isOfOtherType && (await some(given)).length === 0) return mismatchText(compared, example);
    if (known.size >= FITTING.most) known.clear();
    fitting.set(this.store, known.set(id, Date.now() + FITTING.milliseconds));
    return undefined;
  }

  /** The key's values in one file that passes any of the tests. */
  private async valuesOfOne({ key, steps, source }: Compared, tests: readonly ValueTest[]): Promise<Json[]> {
    const { store, resolved, signal } = this;
    const parts: Condition[] = [
      // An index serves this one.
      { kind: 'present', key, steps: [] },
      { kind: 'value', key, steps, test: { kind: 'or', parts: tests } },
    ];
    const plan: FilePlan = { kind: 'where', input: source, condition: { kind: 'and', parts } };
    const [recent] = foundInIntake(store.intake, plan, resolved) ?? [];
    if (recent) return valuesAt(recent, { key, steps }).flat();
    const files = await store.read(
      async (view) => {
        const [[no] = []] = await plannedRows<[number]>(
          store,
          view,
          (s) => `${new Compiler(s, resolved).select('f.no', plan)} LIMIT 1`,
        );
        return no === undefined ? [] : readFiles(view, [no]);
      },
      { signal, scan: true, knowsIntake: true },
    );
    return files.flatMap((file) => valuesAt(file, { key, steps }).flat());
  }
}
