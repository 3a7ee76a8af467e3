import { InputError } from '@cadastre/core/errors';
import { jsonText } from '@cadastre/core/json';
import { count } from '@cadastre/core/text';
import { parseNumber } from '@cadastre/mql/constants';
import type { NewFile } from '@cadastre/registry/inputs';
import { didOf } from '@cadastre/registry/model';
import { group, type Subcommand } from '../command.ts';
import type { Common } from '../io.ts';
import { repeatable } from '../option-values.ts';
import {
  jsonIn,
  type MetadataOptions,
  metadataChangeOf,
  pairsOf,
  registryCommand,
  type SelectionOptions,
  selectionOf,
  textAt,
  withMetadataOptions,
  withSelection,
} from '../registry/options.ts';
import { done, reportExact, showList, showRecord } from '../registry/print.ts';

interface Options extends Common, MetadataOptions, SelectionOptions {
  readonly size?: string;
  readonly checksum?: string[];
  readonly parent?: string[];
  readonly child?: string[];
  readonly fid?: string;
  readonly dataset?: string;
  readonly namespace?: string;
  readonly dryRun?: boolean;
  readonly undo?: boolean;
}

const withFields = (target: Subcommand): Subcommand =>
  target
    .option('--size <bytes>', "the file's size in bytes")
    .option('--checksum <type=hex>', 'a checksum of the file, as in adler32=0a1b2c3d; may be repeated', repeatable)
    .option(
      '--parent <id>',
      'the id or namespace:name of a file that this one was made from; may be repeated',
      repeatable,
    );

/** A size that is no number is passed on, for the registry to name. */
function fieldsOf({
  size,
  checksum,
  parent,
}: Options): Pick<Partial<NewFile>, 'size'> & { checksums?: Record<string, string>; parents?: string[] } {
  return {
    size: size === undefined ? size : ((parseNumber(size) ?? size) as number),
    checksums: checksum && Object.fromEntries(pairsOf(checksum, '--checksum')),
    parents: parent,
  };
}

async function recordsAt(path: string): Promise<NewFile[]> {
  const text = (await textAt(path)).trim();
  const isLines = /^\{.*\}[ \t]*[\r\n]/.test(text);
  const records = isLines
    ? text.split(/\r\n?|\n/).flatMap((line, i) => (line.trim() ? [jsonIn(line, `${path}:${i + 1}`)] : []))
    : [jsonIn(text, path)].flat();
  return records as unknown as NewFile[];
}

const declare = withMetadataOptions(
  withFields(
    registryCommand('declare', 'Add a file to the registry, or a batch of files in one transaction', [
      'file declare lab:run7.root --size 1024 --set core.run=7 --dataset lab:raw',
      'file declare batch.json --dataset lab:raw',
    ]),
  ),
)
  .argument('<file>', 'the namespace:name of one file, with --size; or a JSON file of records, or - for standard input')
  .option('--fid <id>', "the file's id; by default one is generated")
  .option('--dataset <dataset>', 'add the files to this dataset')
  .option('--namespace <namespace>', 'the namespace for names that are given without one')
  .option('--dry-run', 'check everything and store nothing')
  .runs(async (cadastre, target: string, options: Options) => {
    const { dataset, namespace, dryRun, fid, size } = options;
    const { metadata } = await metadataChangeOf(options);
    const isOne =
      size !== undefined ||
      Boolean(fid ?? metadata ?? options.parent ?? options.checksum) ||
      /^[\w.-]{2,}:/.test(target);
    const records = isOne ? [{ did: target, fid, metadata, ...fieldsOf(options) } as NewFile] : await recordsAt(target);
    const files = await cadastre.file.declare(records, { dataset, namespace, dryRun });
    const [only] = files;
    const what =
      only && files.length === 1
        ? `${didOf(only)}${dryRun ? '' : ` with the id ${only.fid}`}`
        : count(files.length, 'file');
    done(options, files, `${dryRun ? 'Could declare' : 'Declared'} ${what}.`);
  });

const show = registryCommand('show', 'Show a file with its metadata, provenance and datasets', [
  'file show lab:run7.root',
])
  .argument('<id>', "the file's id, or its namespace:name")
  .runs(async (cadastre, spec: string, options: Options) => {
    showRecord(options, await cadastre.file.show(spec));
  });

const update = withMetadataOptions(
  withFields(
    withSelection(
      registryCommand('update', 'Change the metadata, size, checksums, links or namespace of files', [
        'file update lab:run7.root --set core.quality=good --unset core.draft',
        `file update --query 'files from lab:raw' --set core.tier=raw`,
      ]),
    ),
  ),
  true,
)
  .option('--child <id>', 'the id or namespace:name of a file that was made from this one; may be repeated', repeatable)
  .option('--namespace <namespace>', 'move the files to this namespace')
  .runs(async (cadastre, specs: string[], options: Options) => {
    const [selection, { parents, ...fields }] = [selectionOf(specs, options), fieldsOf(options)];
    const change = { ...(await metadataChangeOf(options)), ...fields, namespace: options.namespace };
    const links = { parents, children: options.child };
    if (!Object.entries({ ...change, ...links }).some(([field, value]) => field !== 'replace' && value !== undefined)) {
      throw new InputError('Nothing is to change. Give an option such as --set key=value.');
    }
    if (specs.length !== 1 && (links.parents || links.children))
      throw new InputError('Links are set on one file at a time. Name one.');
    const updated = await (specs.length === 1
      ? cadastre.file.update(String(specs[0]), { ...change, ...links }).then(() => 1)
      : cadastre.file.updateMany(selection, change));
    done(options, { updated }, `Updated ${count(updated, 'file')}.`);
  });

const rename = registryCommand('rename', 'Rename a file, keeping its id', ['file rename lab:run7.root run007.root'])
  .argument('<id>', "the file's id, or its namespace:name")
  .argument('<name>', 'the new name, or namespace:name')
  .runs(async (cadastre, spec: string, name: string, options: Options) => {
    const renamed = await cadastre.file.rename(spec, name);
    done(options, renamed, `The file is now ${didOf(renamed)}.`);
  });

const retire = withSelection(
  registryCommand('retire', 'Hide files from queries, but keep their records', ['file retire lab:run7.root']),
)
  .option('--undo', 'bring retired files back')
  .runs(async (cadastre, specs: string[], options: Options) => {
    const updated = await cadastre.file.retire(selectionOf(specs, options), options);
    done(options, { updated }, `${options.undo ? 'Brought back' : 'Retired'} ${count(updated, 'file')}.`);
  });

const remove = withSelection(
  registryCommand('remove', "Remove files' records, with their provenance links and dataset memberships", [
    'file remove lab:run7.root',
  ]),
).runs(async (cadastre, specs: string[], options: Options) => {
  const removed = await cadastre.file.remove(selectionOf(specs, options));
  done(options, { removed }, `Removed ${count(removed, 'file')}.`);
});

const keys = registryCommand('keys', 'List the metadata keys, or the range or the values of one key', [
  'file keys',
  'file keys core.tier --values',
])
  .argument('[key]', 'the key whose range of values to show; without one, all keys are listed')
  .option('--values', "list the key's distinct values")
  .runs(async (cadastre, key: string | undefined, options: Options & { values?: boolean }) => {
    if (key === undefined)
      return showList(options, await cadastre.file.keys(), { Key: String }, 'No file has metadata.');
    if (options.values)
      return showList(options, await cadastre.file.keyValues(key), { Value: jsonText }, `No file has ${key}.`);
    const range = await cadastre.file.keyRange(key);
    reportExact(options, range, () => [
      {
        head: ['Key', 'Files', 'Least', 'Greatest'],
        rows: [[key, range.count, jsonText(range.min), jsonText(range.max)]],
      },
    ]);
  });

export const file = group('file', "Declare, show, change and remove the registry's files", [
  declare,
  show,
  update,
  rename,
  retire,
  remove,
  keys,
]);
