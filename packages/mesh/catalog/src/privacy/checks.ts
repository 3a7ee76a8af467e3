import { count, grouped } from '@cadastre/core/text';
import type { TablePrivacy } from './table.ts';
import { WITHHELD } from './text.ts';

/** A check's result, fresh or from the history. */
export interface ResultLike {
  readonly entity: string;
  readonly column: string | null;
  readonly kind: string;
  readonly status: string;
  readonly reason?: string | null;
  readonly observed: number | string | null;
  readonly threshold: number | string | null;
  readonly message: string;
  readonly warning?: string;
  readonly samples?: readonly string[];
  readonly cause?: CauseLike;
}

/** Where a failure's rows are. */
interface CauseLike {
  readonly table: string;
  readonly partitions: readonly string[];
  readonly files: readonly string[];
  readonly query?: string;
}

/** The messages of these checks quote the contract's limits, so they are made again from the count. */
const OFFENCES: Readonly<Record<string, string>> = {
  range: 'outside the limits',
  enum: 'not among those listed',
  pattern: 'not matching the pattern or format',
};

function countedMessage({ observed, threshold }: ResultLike, offence: string): string {
  if (observed === null) return `values ${offence} cannot be counted. Correct the pattern`;
  const allowed = Number(threshold) > 0 ? `; up to ${grouped(Math.floor(Number(threshold)))} allowed` : '';
  return `${count(Number(observed), 'value')} ${offence}${allowed}`;
}

/** What a result may say of a column whose values are withheld. It keeps its counts. */
function ofWithheldColumn(result: ResultLike, { audience }: TablePrivacy): Partial<ResultLike> {
  const { kind, status, reason, message } = result;
  // A check that runs under the mark draws no samples and quotes no time, but the history has earlier ones.
  if (kind === 'freshness' && audience !== 'operator') {
    if (status === 'not_evaluated') return reason === 'unreadable' ? { message: 'no value can be read as a time' } : {};
    // The age of a time gives the time away.
    const said = status === 'passed' ? 'the newest value is recent enough' : 'no value is recent enough';
    return { observed: null, message: said, warning: undefined };
  }
  if (status === 'not_evaluated') return {};
  const offence = OFFENCES[kind];
  return { message: offence ? countedMessage(result, offence) : message.replace(/ missing \(.*\)/s, ' missing') };
}

/** The engine's and the readers' words can quote any column of a row. */
function withoutCause({ column, kind, status, reason, observed }: ResultLike): Partial<ResultLike> {
  const advice = 'Run "cadastre check" in the workspace to see why';
  if (status === 'not_evaluated' && (reason === 'unreadable' || reason === 'unreachable'))
    return { message: `the rows cannot be read. ${advice}` };
  if (kind === 'sql' && observed === null && status === 'failed') return { message: `the rule cannot run. ${advice}` };
  if (status !== 'failed' || kind !== 'schema' || column !== null) return {};
  return { message: `${observed ? count(Number(observed), 'file') : 'the table'} cannot be read. ${advice}` };
}

/** The queries of these checks quote no value. */
const UNQUOTING = ['unique', 'relationship', 'schema', 'null_jump'];

/** `mayQuote` says whether SQL names a column whose values are withheld. */
export function shownCause(
  result: ResultLike,
  cause: CauseLike,
  privacy: TablePrivacy,
  mayQuote: (sql: string) => boolean,
): CauseLike {
  const { query, partitions, files } = cause;
  const isPlain =
    UNQUOTING.includes(result.kind) || (result.kind === 'null_rate' && !result.message.includes(' missing'));
  const { hidesPaths, audience } = privacy;
  return {
    ...cause,
    partitions: hidesPaths ? [] : partitions,
    files: hidesPaths && audience !== 'operator' ? [] : files.map((path) => privacy.text(path)),
    query: query && (isPlain || !mayQuote(query)) ? query : undefined,
  };
}

/** The messages of these checks name partitions. */
const BY_PARTITION = ['missing_partition', 'partition_size'];

export function shownResult<T extends ResultLike>(result: T, privacy: TablePrivacy): T {
  const { column, kind, samples } = result;
  const isWithheld = column !== null && privacy.withholds(column);
  const shown = {
    ...result,
    ...(privacy.hasSecrets && privacy.audience !== 'operator' && withoutCause(result)),
    ...(isWithheld && { ...ofWithheldColumn(result, privacy), ...(samples && { samples: [] }) }),
  };
  // Such a table gets no such check, but the history has those from before its key was marked.
  if (privacy.hidesPaths && BY_PARTITION.includes(kind)) return { ...shown, message: WITHHELD };
  if (kind !== 'schema' || shown.message !== result.message) return shown;
  const named = privacy.guardsNames
    ? shown.message
        .replace(/; not in the contract: .*/s, '; some columns are not in the contract')
        .replace(/; there is .*/s, '')
    : shown.message;
  // Only the list of files at a message's end has paths.
  const [, start = named, paths] = /^(.*? files?: )(.*)$/s.exec(named) ?? [];
  return { ...shown, message: paths === undefined ? start : start + privacy.text(paths) };
}
