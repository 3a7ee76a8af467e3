import { check, type Path, type Problem } from '@cadastre/core/problems';
import type { YamlSource } from '@cadastre/core/yaml';
import { type Contract, contractSchema, STATUSES } from '../contract.ts';
import { NO_OWNER } from '../owner.ts';
import { ruleProblems } from '../rules.ts';
import { Cursor, type Loss } from './cursor.ts';
import { fieldOf } from './read-field.ts';
import { addRelationships, type OdcsTable } from './read-links.ts';
import { addFreshness } from './read-sla.ts';
import { addTableRules } from './read-table-rules.ts';
import { addUnchecked } from './read-unchecked.ts';

export interface OdcsReading {
  /** One for each object that has properties or rules, with the path of that object. */
  readonly tables: readonly { readonly contract: Contract; readonly path: Path }[];
  readonly losses: readonly Loss[];
  readonly problems: readonly Problem[];
}

/** Whether a document says that it follows one of the open data standards. */
export function isStandard({ data }: YamlSource): boolean {
  return typeof data === 'object' && data !== null && !('entity' in data) && ('apiVersion' in data || 'kind' in data);
}

function ownerOf(team: Cursor): string {
  // 3.0 lists the members, and 3.1 names the team.
  const isList = Array.isArray(team.value);
  const members = (isList ? team : team.key('members')).items().filter((member) => !member.key('dateOut').exists);
  const owner = members.find((member) => /owner/i.test(member.key('role').peek() ?? ''));
  return (isList ? undefined : team.key('name').text()) ?? owner?.key('username').text() ?? NO_OWNER;
}

/** What goes without saying is left out. */
function statusOf(written: Cursor, deprecated: unknown): Contract['status'] {
  const status = STATUSES.find((known) => known === written.peek()?.toLowerCase());
  if (status) written.take();
  return status === (deprecated ? 'deprecated' : 'active') ? undefined : status;
}

function contractOf(object: Cursor, document: Cursor): Contract {
  const entity = object.key('name').text() ?? object.key('name').refuse('This is required. Add it.') ?? '';
  const properties = object.key('properties').items();
  const keys = properties.filter((property) => property.key('primaryKey').value === true);
  const names = (name: string): string[] =>
    object
      .custom(name)
      .items()
      .flatMap((item) => item.text() ?? []);
  const [upstream, downstream] = [names('upstream'), names('downstream')];
  const version = /^v?3\.0/i.test(document.key('apiVersion').peek() ?? '') ? '3.0' : '3.1';
  const tags = document
    .key('tags')
    .items()
    .flatMap((tag) => tag.text() ?? []);
  const retention = object.custom('retention');
  object.key('logicalType').take();
  if (object.key('physicalType').value === 'table') object.key('physicalType').take();
  const purpose = document.key('description').key('purpose');
  const description = object.key('description').text() ?? purpose.peek();
  if (purpose.peek() === description) purpose.take();
  return {
    entity,
    description,
    owner: ownerOf(document.key('team')),
    contact: document.key('support').items()[0]?.key('channel').text(),
    status: statusOf(document.key('status'), object.custom('deprecated').value),
    tags: tags.length ? tags : undefined,
    classification: object.custom('classification').text(),
    waiver: object.custom('waiver').text(),
    deprecated: (object.custom('deprecated').value ?? undefined) as Contract['deprecated'],
    deprecatedVersions: (object.custom('deprecatedVersions').value ?? undefined) as Contract['deprecatedVersions'],
    erasures: (object.custom('erasures').value ?? undefined) as Contract['erasures'],
    sources: {
      lakehouse: {
        table: object.key('physicalName').text() ?? entity,
        table_type: object.custom('tableType').text() as 'event' | undefined,
      },
    },
    lineage: { upstream, downstream: downstream.length ? downstream : undefined },
    fields: properties.map((property) => fieldOf(property, keys.length === 1 && keys[0] === property, version)),
    anomalies: (object.custom('anomalies').value ?? undefined) as Contract['anomalies'],
    draft: object.custom('draft').text() === 'true' || undefined,
    retention: retention.exists ? (retention.value as Contract['retention']) : undefined,
  };
}

/** Where in an object a part of its contract was written. */
export function pathInObject(object: Path, [key, index]: Path): Path {
  return key === 'fields' && index !== undefined ? [...object, 'properties', index] : object;
}

/** Reads an Open Data Contract Standard document of version 3.0 or 3.1. */
export function readOdcs(source: YamlSource): OdcsReading {
  const document = Cursor.at(source);
  const [kind, version] = [document.key('kind'), document.key('apiVersion')];
  if (kind.text()?.toLowerCase() !== 'datacontract')
    kind.refuse('Only a data contract can be read. It has "kind: DataContract".');
  else if (!/^v?3\.[01](\.\d+)?$/i.test(version.text() ?? ''))
    version.refuse(
      `ODCS 3.0 and 3.1 can be read, not ${version.peek() ?? 'a document without a version'}. Convert it to v3.1.0.`,
    );
  if (document.problems.length > 0) return { tables: [], losses: [], problems: document.problems };

  const tables: OdcsTable[] = [];
  for (const object of document.key('schema').items()) {
    const lists = [
      ...['properties', 'quality', 'relationships'].map((key) => object.key(key)),
      document.key('slaProperties'),
    ];
    if (lists.some((list) => list.items().length > 0)) tables.push({ object, contract: contractOf(object, document) });
    else object.lose('it has no properties or rules, so it makes no entity');
  }
  tables.forEach(addTableRules);
  addRelationships(tables);
  addFreshness(tables, document);
  for (const key of ['id', 'name']) {
    if (tables.some(({ contract }) => contract.entity === document.key(key).peek())) document.key(key).take();
  }
  // Before the rules are gathered, which reads them without carrying them.
  const losses = document.losses();
  addUnchecked(tables, document);
  const problems = [...document.problems];
  for (const { object, contract } of problems.length ? [] : tables) {
    const checked = check(contractSchema, contract);
    for (const { path, message } of 'problems' in checked ? checked.problems : ruleProblems(contract))
      problems.push({ path: pathInObject(object.path, path), message: `${String(path.at(-1))}: ${message}` });
  }
  // The round trip drops the keys that are undefined.
  const read = tables.map(({ object, contract }) => ({
    contract: JSON.parse(JSON.stringify(contract)),
    path: object.path,
  }));
  return { tables: problems.length ? [] : read, losses, problems };
}
