import { type Verified, verify as verifyProducts } from '@cadastre/release/verify';
import type { Context } from '../context.ts';

export interface VerifyReport {
  /** Every file was checked, and is intact. */
  readonly ok: boolean;
  readonly assets: readonly Verified[];
}

export async function verify(context: Context, targets: readonly string[] = []): Promise<VerifyReport> {
  const assets = await verifyProducts(targets, context.folder);
  return {
    ok: assets.every(({ faults, unchecked, refused }) => faults.length === 0 && !unchecked && !refused),
    assets,
  };
}
