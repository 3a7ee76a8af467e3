import { constants, gunzipSync } from 'node:zlib';
import { withArticle } from '@cadastre/core/text';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import type { FileFormatName } from '../files/format.ts';
import { FALLBACK_FORMAT, FILE_FORMAT_NAMES, FILE_FORMATS, formatOfName } from '../files/formats.ts';
import type { FileKind } from './file-kinds.ts';

/** What a file holds, by its name and its first bytes. */
export type Content =
  | { readonly outcome: 'data'; readonly format: FileFormatName }
  | { readonly outcome: 'failed'; readonly reason: string }
  /** `mayBe` is for a file that is data only among others of that format, or with `isDataAlone` among none. */
  | {
      readonly outcome: 'skipped';
      readonly reason: string;
      readonly mayBe?: FileFormatName;
      readonly isDataAlone?: boolean;
    };

const HEAD_BYTES = 65_536;

/** Enough for some lines of text, and little enough that no ratio of compression matters. */
const GZIP_BYTES = 8_192;

export const LEAVE_OUT = 'Leave it out with --exclude';

const SIGNATURES = Object.entries({ ORC: 'ORC\n', Avro: 'Obj\x01', Arrow: 'ARROW1', zip: 'PK\x03\x04', bzip2: 'BZh9' });

function unread(title: string): Content {
  const reason = `${withArticle(title)} file, which is not supported. ${LEAVE_OUT}`;
  return { outcome: 'failed', reason };
}

function inflated(head: Uint8Array): Uint8Array {
  if (head[0] !== 0x1f || head[1] !== 0x8b) return head;
  try {
    return gunzipSync(head.subarray(0, GZIP_BYTES), { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, HEAD_BYTES);
  } catch {
    return head;
  }
}

/** Whether whole lines have the same number of some delimiter, as a table's do and prose does not. */
function isDelimited(text: string, isWhole: boolean): boolean {
  const lines = text.replace(/"[^"]*"/g, '""').split(/\r\n?|\n/);
  const rows = lines.slice(0, isWhole ? 20 : Math.min(20, lines.length - 1)).filter((line) => line.trim());
  return [',', ';', '\t', '|', '\x01'].some((delimiter) => {
    const widths = new Set(rows.map((line) => line.split(delimiter).length));
    return rows.length > 1 && widths.size === 1 && !widths.has(1);
  });
}

const JSON_RECORDS = /^\s*\{.*\}\s*\{/;
const JSON_LIST = /^\s*\[\s*\{/;
const JSON_RECORD = /^\s*\{".*\s*$/;

/** A document is data if it shows rows. One JSON value is as likely to be settings as a record. */
function documentContent(path: string, text: string, isWhole: boolean, format?: FileFormatName): Content {
  if (JSON_RECORDS.test(text)) return format ? { outcome: 'data', format } : unread('JSON');
  const { folder, name } = splitPath(path);
  const isPart = /\d/.test(name) || folder.includes('=');
  if (JSON_LIST.test(text) && format) {
    const reason = 'a JSON list beside the files of a table';
    return isPart ? { outcome: 'data', format } : { outcome: 'skipped', reason, mayBe: format, isDataAlone: true };
  }
  const isObject = /^\s*\{/.test(text);
  if (format && /\.te?xt$/i.test(name) && !isObject && isDelimited(text, isWhole)) return { outcome: 'data', format };
  const mayBe = JSON_RECORD.test(text) || (isObject && isPart) ? format : undefined;
  return { outcome: 'skipped', reason: 'a document, not lines of records', mayBe };
}

/**
 * Tells a file's format from its first bytes. A binary format's signature wins over any name. `isNamed` is for a file
 * that the user gave, which is data whatever it is called.
 */
export async function sniff(storage: Storage, file: StoredFile, kind: FileKind, isNamed: boolean): Promise<Content> {
  const { name } = splitPath(file.path);
  const raw = await storage.read(file.path, 0, Math.min(file.bytes, HEAD_BYTES));
  const head = inflated(raw);
  const format = FILE_FORMAT_NAMES.find((one) => FILE_FORMATS[one].recognises?.(FILE_FORMATS[one].isText ? head : raw));
  if (format && !FILE_FORMATS[format].isText) return { outcome: 'data', format };
  if (kind.kind === 'data') return { outcome: 'data', format: kind.format };
  if (kind.kind === 'foreign') return unread(kind.title);

  const text = new TextDecoder().decode(head);
  const signed = SIGNATURES.find(([, signature]) => text.startsWith(signature));
  if (signed && !format) return unread(signed[0]);
  if (isNamed) return { outcome: 'data', format: formatOfName(name) ?? format ?? FALLBACK_FORMAT };
  const isWhole = file.bytes <= (head === raw ? HEAD_BYTES : GZIP_BYTES) && head.length < HEAD_BYTES;
  if (kind.kind === 'document') return documentContent(file.path, text, isWhole, format);
  const isPart = /\d/.test(name) && !/\.(?!gz$|c\d+$|te?xt(\.gz)?$)[a-z]\w*(\.gz)?$/i.test(name);
  if (format && (isPart || /^\s*\{/.test(text) || isDelimited(text, isWhole))) return { outcome: 'data', format };
  if (/^\s*[{[]/.test(text)) return unread('JSON');
  const otherwise = format ? ', or scan its own path to read it as text' : '';
  return {
    outcome: 'failed',
    reason: `neither its name nor its first bytes tell its format. ${LEAVE_OUT}${otherwise}`,
  };
}
