import { measure as evaluate, type Measurement } from '@cadastre/advisor/measure';
import { InputError } from '@cadastre/core/errors';
import type { EngineName } from '@cadastre/lake/query/row-source';
import type { Context } from '../context.ts';
import { askServer } from '../remote/requests.ts';

export interface MeasureOptions {
  /** Where the scans run. By default, as `cadastre.yaml` says. */
  readonly engine?: EngineName;
}

export async function measure(context: Context, scenario?: string, options: MeasureOptions = {}): Promise<Measurement> {
  if (context.server && scenario !== undefined) {
    throw new InputError(
      'A server measures only its own scenario. Leave out the file, or --server and CADASTRE_SERVER.',
    );
  }
  const measurement = await (context.server
    ? askServer<Measurement>(context, 'measure')
    : evaluate(context.path(scenario), context.findWorkspace(), options));
  measurement.warnings.forEach(context.warn);
  return measurement;
}
