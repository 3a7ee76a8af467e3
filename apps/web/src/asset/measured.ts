import type { AssetDetail } from '@cadastre/views/schemas/detail';
import { moment } from '../format.ts';

/** An asset, with when its entry was last seen to match storage. */
export interface Measured extends AssetDetail {
  readonly measuredAt: string | null;
}

export const asOf = (measuredAt: string | null): string =>
  measuredAt ? `as of ${moment(measuredAt)}` : 'as its manifest says';
