import { isAscii } from 'node:buffer';
import { InputError } from '@cadastre/core/errors';
import { ensureString } from 'ensure-string';
import { shortPath } from './paths.ts';

/** Node 20 decodes Windows-1252 as Latin-1, losing € and curly quotes, unless it is streaming. */
class StandardTextDecoder extends TextDecoder {
  override decode(bytes?: Uint8Array): string {
    return super.decode(bytes, { stream: this.encoding === 'windows-1252' });
  }
}

/** The text of bytes in the given encoding, or else saved as UTF-8, as Windows-1252, or as UTF-16 with a byte-order mark. */
export function decodeText(bytes: Uint8Array, encoding?: string): string {
  if (encoding) return new StandardTextDecoder(encoding).decode(bytes);
  // The library takes its decoder from the global scope. The call is synchronous, so no other code sees the change.
  const builtIn = globalThis.TextDecoder;
  globalThis.TextDecoder = StandardTextDecoder;
  try {
    return ensureString(bytes);
  } finally {
    globalThis.TextDecoder = builtIn;
  }
}

const HOLDS_NUL =
  'it holds NUL bytes, so it is not text. If it is a spreadsheet, save it as CSV; if Parquet, name it .parquet; ' +
  'if UTF-16, save it with a byte-order mark';

export const MIXES_ENCODINGS = 'it mixes UTF-8 with another encoding. Save all of it as UTF-8';

export class NotTextError extends InputError {
  constructor(
    path: string,
    readonly reason: string,
  ) {
    super(`${shortPath(path)} cannot be read: ${reason}.`);
  }
}

/** The start of some bytes, up to a place that is between two characters whatever their encoding. */
export function wholeCharacters(bytes: Uint8Array): Uint8Array {
  const continuesUtf8 = (at: number): boolean => (Number(bytes[at]) & 0xc0) === 0x80;
  const continuesUtf16 = (at: number): boolean => (Number(bytes[at]) & 0xfc) === 0xdc;
  let end = Math.max(0, bytes.length - 2 - (bytes.length % 2));
  while (end > 0 && (continuesUtf8(end) || continuesUtf16(end) || continuesUtf16(end + 1))) end -= 2;
  return bytes.subarray(0, end);
}

async function* piecesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let rest: Uint8Array = new Uint8Array();
  for await (const chunk of chunks) {
    const piece = wholeCharacters(rest);
    if (piece.length > 0) yield piece;
    rest = Buffer.concat([rest.subarray(piece.length), chunk]);
  }
  yield rest;
}

/**
 * Gives, in bounded memory, the text that `decodeText` would give for a whole file. Each piece is decoded behind the
 * first one that was not ASCII, so that all are read alike. If that one then reads differently, the file is refused.
 */
export async function* decodeStream(chunks: AsyncIterable<Uint8Array>, path: string): AsyncGenerator<string> {
  let context: Uint8Array = new Uint8Array();
  let contextText = '';
  for await (const piece of piecesOf(chunks)) {
    const text = decodeText(Buffer.concat([context, piece]));
    if (context.length === 0 && text.includes('\0')) throw new NotTextError(path, HOLDS_NUL);
    if (text.slice(0, contextText.length) !== contextText) throw new NotTextError(path, MIXES_ENCODINGS);
    yield text.slice(contextText.length);
    if (isAscii(context)) {
      // Two earlier bytes stay in front, so that the start of a later piece is not taken for a byte-order mark.
      context = isAscii(piece) ? piece.subarray(0, 2) : Buffer.concat([context, piece]);
      contextText = decodeText(context);
    }
  }
}

/** The text of a stream in a known encoding. Bytes that are not valid in it throw a `TypeError`. */
export async function* decodeStreamAs(chunks: AsyncIterable<Uint8Array>, encoding: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}
