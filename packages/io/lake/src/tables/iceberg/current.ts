import type { Finding } from '@cadastre/contract/survey';
import { at, groupBy, memoized } from '@cadastre/core/collections';
import { clipped, few } from '@cadastre/core/text';
import { UnreadableError } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import type { FileFinder } from '../snapshot/file-finder.ts';
import { type IcebergMetadata, parseMetadata } from './metadata.ts';
import { HINT_FILE, METADATA_FILE, METADATA_FOLDER } from './paths.ts';

/** More files than this with one number are not opened to see which is the latest. */
const MOST_RIVALS = 50;

/** Of `v12.metadata.json`, or of `00012-<uuid>.metadata.json`. A name with no number is below all that have one. */
const numberOf = (name: string): number =>
  Number(/^v?(\d+)[.-]/.exec(name.replace(/^[0-9a-f]{8}-[0-9a-f]{4}-.*/, ''))?.[1] ?? -1);

const stemOf = (name: string): string => name.replace(/(\.gz)?\.metadata\.json(\.gz)?$/, '');

function ambiguous(cause: string): UnreadableError {
  return new UnreadableError(
    `its current Iceberg metadata file is ambiguous: ${cause}. Scan the table's own path with --metadata-file and the ` +
      'name of the one that its catalog has, or scan that catalog',
  );
}

type Read = (name: string) => Promise<IcebergMetadata>;

async function ancestorsOf(name: string, read: Read): Promise<Set<string>> {
  const log = (await read(name))['metadata-log'] ?? [];
  return new Set([name, ...log.map((one) => splitPath(String(one['metadata-file'])).name)]);
}

/** With no catalog, a writer commits by creating the next number and only then writes the hint, which may so lag behind. */
function hinted(names: readonly string[], hint: string): string | undefined {
  const byStem = new Map(names.map((name) => [stemOf(name), name]));
  let version = Number(/^v?(\d+)$/.exec(hint)?.[1]);
  const isNumbered = byStem.has(`v${version}`);
  while (isNumbered && byStem.has(`v${version + 1}`)) version++;
  const named = names.filter((name) => stemOf(name) === hint || numberOf(name) === version);
  const found = isNumbered ? byStem.get(`v${version}`) : named.length === 1 ? named[0] : undefined;
  const newest = names.at(-1) ?? '';
  if (found && numberOf(newest) > numberOf(found))
    throw ambiguous(`${HINT_FILE} leads to ${found}, and ${newest} is there too`);
  if (!found && numberOf(`${hint}.`) > numberOf(newest))
    throw ambiguous(`${HINT_FILE} says ${clipped(hint)}, and the last that is there is ${newest}`);
  return found;
}

/** The file with the highest number, unless another may be a later commit or belong to a table that replaced this one. */
async function newestOf(names: readonly string[], read: Read): Promise<string> {
  const byNumber = groupBy(names, numberOf);
  const rivals = at([...byNumber.values()], byNumber.size - 1);
  let newest: string | undefined;
  for (const name of rivals.length > MOST_RIVALS ? [] : rivals) {
    const ancestors = await ancestorsOf(name, read);
    if (rivals.every((other) => ancestors.has(other))) newest = name;
  }
  if (!newest) throw ambiguous(`${few(rivals, 4)} have the same number`);

  // A table that was dropped and made again starts from 0: its numbers are there twice, or end before a gap.
  const [metadata, ancestors] = [await read(newest), await ancestorsOf(newest, read)];
  const suspects = [...byNumber]
    .flatMap(([number, same]) => (same.length > 1 || !byNumber.has(number + 1) ? same : []))
    .filter((name) => !ancestors.has(name));
  for (const name of suspects.slice(-MOST_RIVALS)) {
    // What a failed commit left need not be whole.
    const other = await read(name).catch((error) =>
      error instanceof UnreadableError ? undefined : Promise.reject(error),
    );
    if ((other?.['last-updated-ms'] ?? 0) > (metadata['last-updated-ms'] ?? 0))
      throw ambiguous(`${newest} has the highest number, and ${name} was written later`);
  }
  return newest;
}

/** A table's current metadata, from the names of the files in its metadata folder. */
export async function currentMetadata(
  finder: FileFinder,
  files: readonly string[],
  chosen: string | undefined,
): Promise<{ name: string; metadata: IcebergMetadata; findings: Finding[] }> {
  const names = files.filter((name) => METADATA_FILE.test(name)).sort((a, b) => numberOf(a) - numberOf(b));
  const read: Read = memoized((name: string) => finder.read(`${METADATA_FOLDER}/${name}`, parseMetadata));
  if (chosen === undefined) {
    const hint = files.includes(HINT_FILE) && (await finder.read(`${METADATA_FOLDER}/${HINT_FILE}`, String)).trim();
    const name = (hint && hinted(names, stemOf(hint))) || (await newestOf(names, read));
    return { name, metadata: await read(name), findings: [] };
  }
  const [{ name }, last = ''] = [splitPath(chosen), names.at(-1)];
  if (!names.includes(name)) {
    throw new UnreadableError(
      `--metadata-file names ${name}, which is not in its metadata folder. The last there is ${last}. ` +
        "Give that option with one table's own path, or take metadataFile out of cadastre.yaml",
    );
  }
  const message = `it is read as of ${name}, although ${last} is there too. To follow its commits, take metadataFile out of cadastre.yaml`;
  const findings: Finding[] = numberOf(last) > numberOf(name) ? [{ code: 'layout', message }] : [];
  return { name, metadata: await read(name), findings };
}
