/** Lines of JSON as UTF-8, each with a prefix before it and a line break after it. */
export function framed(lines: readonly string[], prefix: string): Buffer {
  return Buffer.from(lines.length ? `${prefix}${lines.join(`\n${prefix}`)}\n` : '');
}

export async function* framedBatches(
  batches: AsyncIterable<readonly string[]>,
  prefix: string,
): AsyncGenerator<Buffer> {
  for await (const lines of batches) yield framed(lines, prefix);
}
