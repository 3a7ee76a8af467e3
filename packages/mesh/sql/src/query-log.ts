import { appendFileSync, renameSync, statSync } from 'node:fs';
import { codeOf } from '@cadastre/core/errors';
import { readIfPresent } from '@cadastre/system/files';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Statement } from './statements.ts';

/** The log is two files of up to this size. When the newer is full, it replaces the older. */
export const LOG_BYTES = 1_000_000;
const MAX_LINE_BYTES = 100_000;
const [OLDER, NEWER] = ['queries.old.jsonl', 'queries.jsonl'];

/** Notes a statement that was answered. A workspace that cannot be written to keeps no log, and still answers. */
export function logQuery(workspace: Workspace, sql: string): void {
  const line = `${JSON.stringify({ at: new Date().toISOString(), sql })}\n`;
  const bytes = Buffer.byteLength(line);
  if (bytes > MAX_LINE_BYTES || !readConfig(workspace).queryLog) return;
  const file = workspace.statePath(NEWER);
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size + bytes > LOG_BYTES) renameSync(file, workspace.statePath(OLDER));
    // Statements can hold personal data.
    appendFileSync(file, line, { mode: 0o600 });
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
  }
}

function statementOn(line: string, place: string): Statement {
  try {
    const { sql } = JSON.parse(line);
    if (typeof sql === 'string') return { sql, place };
  } catch {
    // A write that was cut short leaves half a line.
  }
  return { sql: line, place, fault: 'This line of the log is damaged.' };
}

/** The logged statements, oldest first. */
export function loggedStatements(workspace: Workspace): Statement[] {
  return [OLDER, NEWER].flatMap((name) =>
    (readIfPresent(workspace.statePath(name)) ?? '')
      .split('\n')
      .flatMap((line, i) => (line.trim() ? statementOn(line, `${name}:${i + 1}`) : [])),
  );
}
