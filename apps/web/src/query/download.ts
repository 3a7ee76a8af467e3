import { jsonText, parseJson } from '@cadastre/core/json';
import { csvLine } from '@cadastre/output/csv';
import type { QueryKind } from '@cadastre/registry/api';
import { posting, RequestError, respond } from '../data/http.ts';

export type Format = 'csv' | 'jsonl';

const FIELDS: Record<QueryKind, readonly string[]> = {
  files: ['fid', 'namespace', 'name', 'size', 'checksums', 'creator', 'created_timestamp', 'retired'],
  datasets: ['namespace', 'name', 'description', 'file_count', 'frozen', 'monotonic', 'creator', 'created_timestamp'],
  queries: ['namespace', 'name', 'description', 'source', 'creator', 'created_timestamp'],
};

/** The stream's first line describes it, its last tells how it ended, and each other line is a record. */
function converted(
  format: Format,
  metadata: boolean,
  onRecords: (total: number) => void,
): TransformStream<string, string> {
  let [rest, total, isWhole] = ['', 0, false];
  let fields: readonly string[] | undefined;
  const cellOf = (value: unknown): unknown => (typeof value === 'object' && value !== null ? jsonText(value) : value);
  const convert = (line: string): string => {
    if (/^\{"(end|error)":/.test(line)) {
      isWhole = line.startsWith('{"end"');
      return '';
    }
    if (!fields) {
      fields = [...FIELDS[(JSON.parse(line) as { kind: QueryKind }).kind], ...(metadata ? ['metadata'] : [])];
      return format === 'csv' ? csvLine(fields) : '';
    }
    total++;
    if (format === 'jsonl') return `${line}\n`;
    const record = parseJson(line) as Record<string, unknown>;
    return csvLine(fields.map((field) => cellOf(record[field])));
  };
  return new TransformStream({
    transform(piece, controller) {
      const lines = (rest + piece).split('\n');
      rest = lines.pop() ?? '';
      controller.enqueue(lines.filter(Boolean).map(convert).join(''));
      onRecords(total);
    },
    flush() {
      if (!isWhole) throw new Error('The stream ended early.');
    },
  });
}

/** Saves a whole result. No file appears unless all of it arrived. */
async function download(
  body: { readonly metadata: boolean },
  format: Format,
  signal: AbortSignal,
  onRecords: (total: number) => void,
): Promise<void> {
  const { body: stream } = await respond('api/query/stream', posting(body, signal));
  const pieces = stream
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(converted(format, body.metadata, onRecords))
    .pipeThrough(new TextEncoderStream());
  const blob = await new Response(pieces).blob().catch(() => {
    throw new RequestError(
      'unavailable',
      'The download broke off, so nothing was saved. Try again, or use "cadastre query --jsonl".',
    );
  });
  const link = Object.assign(document.createElement('a'), {
    href: URL.createObjectURL(blob),
    download: `result.${format}`,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

interface DownloadState {
  readonly received: number;
  /** While one runs. */
  readonly stop?: () => void;
  readonly error?: unknown;
}

let state: DownloadState = { received: 0 };
const listeners = new Set<() => void>();

function update(next: DownloadState): void {
  state = next;
  for (const listener of listeners) listener();
}

/** The one download at a time. It belongs to no page, so it goes on wherever the user goes. */
export const downloads = {
  state: (): DownloadState => state,

  subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },

  start(body: { readonly metadata: boolean }, format: Format): void {
    const running = new AbortController();
    const report = (received: number): void => update({ received, stop: () => running.abort() });
    report(0);
    download(body, format, running.signal, report).then(
      () => update({ received: 0 }),
      (error) => update({ received: 0, error: running.signal.aborted ? undefined : error }),
    );
  },
};
