import { FORMAT_VERSIONS } from '@cadastre/contract/format-version';
import type { Manifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER } from '@cadastre/contract/package-layout';
import type { InlineSurvey } from '@cadastre/contract/survey';
import { groupBy } from '@cadastre/core/collections';
import { joinPath, splitPath } from '@cadastre/system/paths';
import { hashOf } from './hash.ts';
import type { Plan } from './plan.ts';
import { jsTypeOf } from './row-types.ts';

/** What a manifest takes from the definition. */
export type Described = Pick<Manifest, 'name' | 'subject' | 'contract' | 'listed' | 'questions' | 'reader'>;

/** `isDefault` says that the package's `read` is this asset's. */
export function describe({ product, contract, dimensions, rowColumns }: Plan, isDefault: boolean): Described {
  const listed = dimensions.flatMap(({ name, field }) =>
    field.constraints?.enum ? [[name, field.constraints.enum.map(String)]] : [],
  );
  const types = rowColumns
    .filter(({ field }) => contract.fields.includes(field))
    .map((one) => [one.name, jsTypeOf(one)]);
  return {
    name: product.name,
    subject: product.subject ?? product.name,
    contract,
    listed: Object.fromEntries(listed),
    questions: product.questions,
    reader: { types: Object.fromEntries(types), isDefault },
  };
}

/** Files count by their folders and bytes, since their names depend on the product's past. */
function fingerprintOf(described: Described, survey: InlineSurvey): string {
  const files = [...groupBy(survey.files, ({ path }) => splitPath(path).folder)].flatMap(([folder, own]) =>
    own
      .sort((a, b) => (String(a.sha256) < String(b.sha256) ? -1 : 1))
      .map((file, i) => ({ ...file, path: joinPath(folder, `part-${i}.parquet`) })),
  );
  return hashOf([described, { ...survey, files: files.sort((a, b) => (a.path < b.path ? -1 : 1)) }]);
}

/** A version as its history keeps it, which says nothing of a package or a place. */
export function versionManifest(
  described: Described,
  survey: InlineSurvey,
  past: Pick<Manifest, 'mode' | 'columnLineage' | 'droppedRows' | 'batches'>,
): Manifest {
  const fingerprint = fingerprintOf(described, survey);
  return { formatVersion: FORMAT_VERSIONS.manifest, ...described, location: DATA_FOLDER, fingerprint, ...past, survey };
}

export function unpackaged({ package: _, store, inputs, ...version }: Manifest): Manifest {
  return version;
}

export function packaged(version: Manifest, added: Pick<Manifest, 'package' | 'store' | 'inputs'>): Manifest {
  const { formatVersion, name, subject, contract, listed, questions, reader, ...rest } = unpackaged(version);
  const { package: own, store, inputs } = added;
  return { formatVersion, name, subject, contract, listed, questions, reader, package: own, store, inputs, ...rest };
}
