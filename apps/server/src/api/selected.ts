import type { Selection } from '@cadastre/registry/inputs';
import type { FastifyRequest } from 'fastify';
import type { ServerContext } from '../context.ts';

/** A selection by query is cancelled like any other query. */
export function selected(selection: Selection, request: FastifyRequest, { signalOf }: ServerContext): Selection {
  return 'query' in selection ? { ...selection, signal: signalOf(request) } : selection;
}
