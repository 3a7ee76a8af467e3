import { type TraceOptions, traceLineage } from '@cadastre/views/lineage';
import type { LineageTrace } from '@cadastre/views/schemas/graph';
import { snapshotsOf } from '@cadastre/views/snapshots';
import type { Context } from '../context.ts';
import { askServer } from '../remote/requests.ts';

export type { LineageTrace, TraceOptions };

export async function lineage(
  context: Context,
  name: string,
  { depth, column }: TraceOptions = {},
): Promise<LineageTrace> {
  if (context.server) return askServer(context, 'lineage/trace', { name, depth, column });
  return traceLineage(await snapshotsOf(context.workspace(), 'operator')(), name, { depth, column });
}
