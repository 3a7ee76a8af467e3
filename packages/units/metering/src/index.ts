import { runPipeline } from './pipeline.ts';
import type { Consumption } from './schema.ts';
import { readings } from './source.ts';

export { PERIODS, REGION_CODES, REGIONS } from './network.ts';
export { Consumption } from './schema.ts';

/** The whole network's consumption, after the pipeline. */
export function consumption(): Consumption[] {
  return runPipeline(readings()).rows;
}
