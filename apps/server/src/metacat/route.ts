import { RegistryError } from '@cadastre/registry/errors';
import type { Call } from './call.ts';

export interface Route {
  /** Set on a route that writes: the status that MetaCat gives there to someone who has not signed in. */
  readonly anonymous?: 401 | 403;
  /** A string is sent as text, `Records` as a stream, and anything else as JSON. */
  answer(call: Call): unknown;
}

/** By their names below `/data`. */
export type Routes = Readonly<Record<string, Route>>;

export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new RegistryError('not_found', `${what} not found.`);
  return value;
}
