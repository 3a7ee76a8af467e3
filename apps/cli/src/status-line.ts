import { Socket } from 'node:net';
import { grouped } from '@cadastre/core/text';
import { printable } from '@cadastre/output/document';
import { onInterrupt } from '@cadastre/system/exit-hooks';
import type { ProgressListener } from '@cadastre/system/progress';

/** Quick work, and work that is printing, get no line. */
const DELAY_MS = 500;
const REDRAW_MS = 100;
/** The terminal echoes Ctrl-C as two characters, which must not wrap the line. */
const MARGIN = 3;
const CLEAR_REST = '\x1b[K';

type Report = Parameters<ProgressListener>;

/** At most. Terminals disagree on the width of characters outside ASCII, and a line that wraps cannot be wiped. */
const widthOf = (text: string): number => text.length + text.replace(/[ -~]/g, '').length;

/** Text without as much of its middle as it takes to fit. */
function fitted(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const chars = [...text];
  for (let half = Math.min(width, chars.length) >> 1; half > 0; half--) {
    const cut = `${chars.slice(0, half).join('')}…${chars.slice(-half).join('')}`;
    if (widthOf(cut) <= width) return cut;
  }
  return '';
}

export function statusText([label, count, total]: Report, seconds: number, columns: number): string {
  const amount = total === 100 ? `${count}%` : grouped(count) + (total ? ` of ${grouped(total)}` : '');
  const end = `${count || total ? `: ${amount}` : ''}${seconds ? ` [${grouped(seconds)} s]` : ''}`;
  const width = columns - MARGIN;
  return fitted(fitted(printable(label), width - end.length) + end, width);
}

/** Has a function called before each write to a stream, whoever makes it: a product's own code may print too. */
function beforeWrites(stream: NodeJS.WriteStream, hook: (piece: string | Uint8Array) => void): void {
  const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
  stream.write = (piece: string | Uint8Array, ...rest: unknown[]) => {
    if (piece.length > 0) hook(piece);
    return write(piece, ...rest);
  };
}

/** Shows progress in one line of standard error, which has to be a terminal. */
export function statusLine({ stdout, stderr }: Pick<NodeJS.Process, 'stdout' | 'stderr'>): ProgressListener {
  const write = stderr.write.bind(stderr);
  let report: Report = ['', 0];
  let [began, nextDraw] = [0, 0];
  let [shown, isLineTaken, isEnded] = ['', false, false];
  let stopListening: (() => void) | undefined;

  function wipe(): void {
    if (shown) write(`\r${CLEAR_REST}`);
    stopListening?.();
    [shown, stopListening] = ['', undefined];
  }

  function end(): void {
    isEnded = true;
    wipe();
  }

  function draw(): void {
    if (!report[0] || isLineTaken || isEnded || performance.now() < nextDraw) return;
    const now = performance.now();
    nextDraw = now + REDRAW_MS;
    stopListening ??= onInterrupt(end);
    const text = statusText(report, Math.floor((now - began) / 1000), stderr.columns || 80);
    if (text !== shown) write(`\r${text}${CLEAR_REST}`);
    shown = text;
  }

  function makeWay(piece: string | Uint8Array): void {
    wipe();
    isLineTaken = piece.at(-1) !== (typeof piece === 'string' ? '\n' : 0x0a);
    nextDraw = performance.now() + DELAY_MS;
  }

  beforeWrites(stderr, makeWay);
  // The reader of a pipe, such as a pager, may write to the terminal at any time after its first input.
  if (stdout instanceof Socket) beforeWrites(stdout, stdout.isTTY ? makeWay : end);
  process.on('exit', end);
  // Reports draw too, since busy work lets no timer run.
  setInterval(draw, REDRAW_MS).unref();

  return (...next) => {
    began ||= performance.now();
    if (!report[0]) nextDraw = performance.now() + DELAY_MS;
    report = next;
    if (report[0]) draw();
    else wipe();
  };
}
