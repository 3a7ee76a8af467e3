import { clipped } from '@cadastre/core/text';
import { scalarOf } from '@cadastre/mql/constants';
import { didOf } from '@cadastre/registry/model';
import { group } from '../command.ts';
import type { Common } from '../io.ts';
import { repeatable } from '../option-values.ts';
import {
  type MetadataOptions,
  metadataChangeOf,
  registryCommand,
  textAt,
  withMetadataOptions,
} from '../registry/options.ts';
import { done, showList, showRecord } from '../registry/print.ts';

interface Options extends Common, MetadataOptions {
  readonly description?: string;
  readonly param?: string[];
}

const list = registryCommand('list', 'List the named queries', ['named-query list lab'])
  .argument('[namespace]', "list only this namespace's queries")
  .runs(async (cadastre, namespace: string | undefined, options: Options) =>
    showList(
      options,
      await cadastre.namedQuery.list(namespace),
      { Query: didOf, Source: ({ source }) => clipped(source.replace(/\s+/g, ' ')) },
      'There is no named query. Make one with: cadastre named-query save namespace:name MQL',
    ),
  );

const show = registryCommand('show', 'Show a named query', ['named-query show lab:run'])
  .argument('<query>', 'the named query, as namespace:name')
  .runs(async (cadastre, did: string, options: Options) => showRecord(options, await cadastre.namedQuery.show(did)));

const save = withMetadataOptions(
  registryCommand('save', 'Give a query a name', [
    `named-query save lab:run 'files where core.run = $run' --param run`,
    `query 'files selected by lab:run(run = 7)'`,
  ]),
)
  .argument('<query>', 'the named query, as namespace:name')
  .argument('<mql>', 'an MQL query for files, or - to read it from standard input')
  .option(
    '--param <name[=default]>',
    'declare a $name parameter of the query, with an optional default; may be repeated',
    repeatable,
  )
  .option('--description <text>', 'a description of the query')
  .option('--replace', 'replace a query of this name')
  .runs(async (cadastre, did: string, mql: string, options: Options) => {
    const { metadata, replace } = await metadataChangeOf(options);
    const defaults = (options.param ?? []).map((item) => item.split(/=(.*)/s));
    const parameters = Object.fromEntries(
      defaults.map(([name, value]) => [name, value === undefined ? null : scalarOf(value)]),
    );
    const query = {
      source: mql === '-' ? await textAt(mql) : mql,
      description: options.description,
      metadata,
      parameters,
    };
    done(options, await cadastre.namedQuery.save(did, query, { replace }), `Saved ${did}.`);
  });

const remove = registryCommand('remove', 'Remove a named query', ['named-query remove lab:run'])
  .argument('<query>', 'the named query, as namespace:name')
  .runs(async (cadastre, did: string, options: Options) => {
    await cadastre.namedQuery.remove(did);
    done(options, { removed: did }, `Removed ${did}.`);
  });

export const namedQuery = group('named-query', 'Manage saved MQL queries, which other queries can use', [
  list,
  show,
  save,
  remove,
]);
