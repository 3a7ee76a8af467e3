import { readConfig } from '@cadastre/workspace/config';
import { Failure } from './failures.ts';
import type { Route, Routes } from './route.ts';

/** The release of MetaCat whose protocol this is. */
export const version: Route = { answer: () => '4.1.4' };

export const probe: Route = {
  async answer({ context }) {
    await context.registry.ping();
    return 'OK';
  },
};

export const serviceRoutes: Routes = {
  version,
  realm: { answer: ({ context }) => readConfig(context.workspace).server?.digest?.realm ?? 'metacat' },
  /** For trying a client's retries. */
  simulate_503: {
    answer(call) {
      if (Math.random() < Number(call.optional('prob') ?? 0.5)) throw new Failure(503, 'Try later.');
      return 'OK';
    },
  },
};
