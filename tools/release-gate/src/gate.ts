import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Bump, isAtLeast, largestBump } from '@cadastre/contract/diff/change';
import { InputError, messageOf } from '@cadastre/core/errors';
import { Context } from '@cadastre/operations/context';
import { type Diff, diff } from '@cadastre/operations/release/diff';
import { replaceFile } from '@cadastre/system/atomic';
import { readChangesets } from './changesets.ts';
import { isReleased, type ProductPackage, productPackages, ROOT } from './products.ts';

export interface Verdict {
  readonly product: ProductPackage;
  /** Left out for a package that has never been released, which needs no changeset. */
  readonly diff?: Diff;
  /** The largest bump that a changeset gives it. */
  readonly declared: Bump;
}

export function passes({ diff, declared }: Verdict): boolean {
  return isAtLeast(declared, diff?.bump ?? 'none');
}

/** Compares what each product publishes now with its last release, and with the pending changesets. */
export async function verdicts(): Promise<Verdict[]> {
  const changesets = await readChangesets(ROOT).catch((error) => {
    throw new InputError(`A file in .changeset cannot be read: ${messageOf(error).split('\n')[0]}`);
  });
  const releases = changesets.flatMap((changeset) => changeset.releases);
  const all: Verdict[] = [];
  for (const product of productPackages()) {
    const declared = largestBump(
      releases.filter(({ name }) => name === product.name).map(({ type }) => ({ bump: type })),
    );
    const found = isReleased(product) ? await diff(new Context(ROOT), product.released, product.published) : undefined;
    all.push({ product, declared, diff: found });
  }
  return all;
}

export function verdictLines(verdict: Verdict): string[] {
  const { product, diff, declared } = verdict;
  const has = declared === 'none' ? 'has no changeset' : `its changeset says ${declared}`;
  if (!diff) return [`ok       ${product.name}: first release, as ${product.version}`];
  if (diff.bump === 'none') return [`ok       ${product.name}: no change since ${product.version}`];
  return [
    `${passes(verdict) ? 'ok     ' : 'REFUSED'}  ${product.name}: needs ${diff.bump}, and ${has}`,
    ...diff.changes.map(({ bump, asset, message }) => `           ${bump}  ${asset}: ${message}`),
    ...diff.downstream.map(({ asset, by }) => `           reaches ${asset}, by ${by}`),
  ];
}

/** Writes a changeset of the size that a product's changes need, and gives its path. */
export function writeChangeset({ name }: ProductPackage, { bump, changes }: Diff): string {
  const summary = changes.map(({ asset, message }) => `${asset}: ${message}.`).join('\n');
  const id = createHash('sha1').update(summary).digest('hex').slice(0, 6);
  const file = join('.changeset', `${name.replace(/^@.*\//, '')}-${id}.md`);
  replaceFile(join(ROOT, file), `---\n${JSON.stringify(name)}: ${bump}\n---\n\n${summary}\n`);
  return file;
}
