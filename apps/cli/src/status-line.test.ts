import { Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { statusLine, statusText } from './status-line.ts';

test.each([
  [['Scanning', 0], 0, 80, 'Scanning'],
  [['Scanning, files read', 1200, 5000], 3, 80, 'Scanning, files read: 1,200 of 5,000 [3 s]'],
  [['Importing, records', 1200], 0, 80, 'Importing, records: 1,200'],
  [['Running SQL', 0, 100], 1, 80, 'Running SQL: 0% [1 s]'],
  [['a\x1b[2J\r\n\u009b', 0], 0, 80, 'a\\u001b[2J\\r\\n\\u009b'],
  [['Scanning a_very_long_name, files', 1, 2], 0, 30, 'Scanning…e, files: 1 of 2'],
  [['売上'.repeat(20), 1, 2], 0, 22, '売上…売上: 1 of 2'],
  [['Scanning', 1200, 5000], 0, 3, ''],
])('%j after %i s in %i columns', (report, seconds, columns, text) => {
  expect(statusText(report, seconds, columns)).toBe(text);
});

function screen({ isPiped = false } = {}) {
  vi.useFakeTimers({ toFake: ['setInterval', 'performance'] });
  const written = [];
  const stream = (isTTY) => Object.assign(new Socket(), { isTTY, write: (text) => written.push(text) });
  const streams = { stdout: stream(!isPiped), stderr: stream(true) };
  const report = statusLine(streams);
  onTestFinished(() => {
    report('', 0);
    vi.useRealTimers();
  });
  const after = (milliseconds) => vi.advanceTimersByTime(milliseconds) && written.splice(0).join('');
  return { ...streams, report, after };
}

test('the line waits half a second, and again after any output, and never covers an unfinished line', () => {
  const { stdout, report, after } = screen();
  report('Working', 0);
  expect(after(400)).toBe('');
  expect(after(100)).toBe('\rWorking\x1b[K');
  stdout.write('Name: ');
  expect(after(1000)).toBe('\r\x1b[KName: ');
  stdout.write(Buffer.from('a\n'));
  expect(after(400)).toBe('a\n');
  expect(after(100)).toBe('\rWorking [2 s]\x1b[K');
  report('', 0);
  expect(after(1000)).toBe('\r\x1b[K');
});

test('the line ends for good once a pipe has been written to', () => {
  const { stdout, report, after } = screen({ isPiped: true });
  report('Working', 0);
  expect(after(500)).toContain('Working');
  stdout.write('row\n');
  report('Working', 1);
  expect(after(5000)).toBe('\r\x1b[Krow\n');
});
