import { isUtf8 } from 'node:buffer';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeStream, decodeText } from './decode.ts';

const SAVED_AS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a byte-order mark': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};

const latin1 = (text) => Buffer.from(text, 'latin1');

async function streamed(bytes, size) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
    bytes.subarray(i * size, (i + 1) * size),
  );
  return Readable.from(decodeStream(Readable.from(chunks), 'a.csv')).toArray();
}

test.each(Object.keys(SAVED_AS))('%s is read whole, and in chunks of any size', async (encoding) => {
  const unit = fc.constantFrom('a', '\n', 'é', '€', '\x80', '\u0710', '東', '😀', '\u{10080}', 'x\ufeff');
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, maxLength: 30 }), fc.integer({ min: 1, max: 9 }), async (text, size) => {
      const bytes = SAVED_AS[encoding](text);
      expect(decodeText(bytes)).toBe(text);
      expect((await streamed(bytes, size)).join('')).toBe(text);
    }),
  );
});

test('Windows-1252 keeps the characters that Latin-1 lacks, and the global decoder is left as it was', () => {
  const before = TextDecoder;
  expect(decodeText(latin1('\x935 \x80\x94 \x96 caf\xe9'))).toBe('“5 €” – café');
  expect(TextDecoder).toBe(before);
});

test.each([
  ['a part that is also valid UTF-8', `K\xf6ln${' '.repeat(20)}CAF\xc9\x94   `, `Köln${' '.repeat(20)}CAFÉ”   `],
  ['letters that look like a byte-order mark', 'abcd\xff\xfeabcdabcdabcd', 'abcdÿþabcdabcdabcd'],
])('Windows-1252 with %s is read alike throughout', async (_, bytes, text) => {
  for (let size = 1; size < 10; size++) expect((await streamed(latin1(bytes), size)).join('')).toBe(text);
});

test('any bytes in chunks give the text of the whole, or are refused if they are not UTF-8', async () => {
  const byte = fc.constantFrom(0x61, 0x62, 0x80, 0xa9, 0xc3, 0xdc, 0xe2);
  await fc.assert(
    fc.asyncProperty(fc.array(byte, { maxLength: 20 }), fc.integer({ min: 1, max: 5 }), async (values, size) => {
      const bytes = Buffer.from(values);
      await streamed(bytes, size).then(
        (pieces) => expect(pieces.join('')).toBe(decodeText(bytes)),
        (error) => expect([error.message, isUtf8(bytes)]).toEqual([expect.stringContaining('mixes UTF-8'), false]),
      );
    }),
  );
});

test('a small file comes in one piece, and a large one in pieces about as large as its chunks', async () => {
  expect(await streamed(Buffer.from('{"a":1}'), 100)).toEqual(['{"a":1}']);
  const pieces = await streamed(Buffer.from('東京,大阪\n'.repeat(1000)), 100);
  expect(Math.max(...pieces.map((piece) => Buffer.byteLength(piece)))).toBeLessThan(110);
});

test.each([
  [Buffer.concat([Buffer.from('Köln, Bonn, '), latin1('Köln')]), 'a.csv cannot be read: it mixes UTF-8'],
  [Buffer.from('a,b\n', 'utf16le'), 'if UTF-16, save it with a byte-order mark'],
])('a stream that would be garbled is refused, case %#', async (bytes, message) => {
  await expect(streamed(bytes, 4)).rejects.toThrow(message);
});
