export interface LogStream {
  write(line: string): void;
}

const MOST_UNREAD_BYTES = 4_000_000;

/** Lines are dropped while the log's reader is stuck or gone, so that it can neither fill memory nor end the server. */
export function standardError(): LogStream {
  const { stderr } = process;
  stderr.on('error', () => {});
  return { write: (line) => void (stderr.writableLength < MOST_UNREAD_BYTES && stderr.write(line)) };
}
