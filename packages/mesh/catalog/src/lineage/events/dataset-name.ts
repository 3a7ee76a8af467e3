import { comparableUrl, isLocation } from '@cadastre/storage/schemes';

/** How OpenLineage identifies a dataset or a job. */
export interface Identifier {
  readonly namespace: string;
  readonly name: string;
}

const URL_START = /^[a-z][\w+.:-]*:\/\//i;
const FILE_URL = /^file:(?:\/\/([^/]*))?/i;
/** In these, what stands before the `@` is a container, and no user. */
const AZURE_CONTAINER = /^(abfss?|wasbs?|az|azure):\/\/[^/:@]*@[^@]*$/i;
const SECRET_SETTING = /\b(\w{0,30}(?:password|passwd|pwd|secret|token|signature|access_?key|api_?key))=[^\s&;/]*/gi;
const PATH_START = /^(\.?\/|[a-z]:\/|(s3|gs|abfss|hdfs|webhdfs|viewfs|dbfs|file|oss|s?ftp):)/i;
const PARTITION_FOLDER = /^([^=]+?)(=|%3D).*/is;

/** A password may hold `/` and `@`. So may a path, but that follows a host that has at most a port. */
const USER = { beforePath: /^([^/:]*:(?!\d+\/).*|[^/]*)@/s, anywhere: /^([^/:]*:.*|[^/]*)@/s };

/** Without a URL's user and password, its query, and settings such as `password=…`. */
export function withoutCredentials(text: string, { hasPath = true } = {}): string {
  const scheme = URL_START.exec(text)?.[0] ?? '';
  const user = (scheme && USER[hasPath ? 'beforePath' : 'anywhere'].exec(text.slice(scheme.length))?.[0]) ?? '';
  return (AZURE_CONTAINER.test(scheme + user) ? text : scheme + text.slice(scheme.length + user.length))
    .replace(/^(jdbc:oracle:\w+:)[^@]*@/i, '$1@')
    .replace(/[?;][\w. -]{1,100}=.*/s, '')
    .replace(SECRET_SETTING, '$1=*');
}

const tidy = (path: string): string => path.replace(/\/+/g, '/').replace(/(?<=.)\/$/s, '');

/** A relative path starts with `./`, so that it is never taken for a table's name. */
function filePath(host: string, path: string): string {
  if (host && host.toLowerCase() !== 'localhost') return `file://${host}${tidy(`/${path}`)}`;
  const local = tidy(path.replace(/^\/?([a-z]:)[\\/].*/is, (all) => all.replace(/^\//, '').replaceAll('\\', '/')));
  return /^(\.?\/|[a-z]:\/)/i.test(local) ? local : `./${local}`;
}

/**
 * A dataset's one spelling, with no credentials: a path, a URL such as `s3://bucket/orders` or
 * `postgres://host:5432/shop.public.orders`, or `bigquery:project.shop.orders` where the namespace is no URL.
 */
export function datasetName(identifier: Identifier): string {
  const [namespace, name] = [
    withoutCredentials(identifier.namespace, { hasPath: false }),
    withoutCredentials(identifier.name),
  ];
  let whole = `${namespace}:${name}`;
  if (URL_START.test(name) || FILE_URL.test(name)) whole = name;
  else if (/^file:?$/i.test(namespace)) return filePath('', name);
  else if (URL_START.test(namespace) || FILE_URL.test(namespace)) whole = `${namespace}/${name}`;

  const file = FILE_URL.exec(whole);
  if (file) return filePath(file[1] ?? '', whole.slice(file[0].length));
  const start = URL_START.exec(whole)?.[0];
  if (!start) return whole;
  const scheme = start.toLowerCase().replace(/^postgresql:/, 'postgres:');
  const url = scheme + tidy(whole.slice(start.length));
  return isLocation(url) ? comparableUrl(url) : url;
}

export const isPath = (dataset: string): boolean => PATH_START.test(dataset);

export const isPartitionFolder = (step: string): boolean => PARTITION_FOLDER.test(step);

/**
 * The table that a dataset is part of, as far as its name tells. Partition folders at its end are dropped, with a file
 * in them. Others lose their values, which may be personal.
 */
export function withoutPartitions(dataset: string): string {
  const steps = dataset.split('/');
  const last = steps.findLastIndex(isPartitionFolder);
  const isFile = last === steps.length - 2 && /[.*]/.test(steps.at(-1) ?? '');
  const endsInPartition = isPath(dataset) && (last === steps.length - 1 || isFile);
  const end = endsInPartition ? steps.slice(0, last + 1).findLastIndex((step) => !isPartitionFolder(step)) + 1 : 0;
  const kept = steps.slice(0, end || undefined).map((step) => step.replace(PARTITION_FOLDER, '$1=*'));
  return kept.join('/') || '/';
}

/** The shorter names of a table in a database: `shop.public.orders`, `public.orders` and `orders`. */
export function shortNames(dataset: string): string[] {
  if (isPath(dataset)) return [];
  // Glue spells a table as table/shop/orders.
  const glue = /^arn:aws:glue:.*:table\/(.+)/.exec(dataset)?.[1]?.replaceAll('/', '.');
  const own =
    glue ?? dataset.slice((URL_START.test(dataset) ? dataset.lastIndexOf('/') : dataset.lastIndexOf(':')) + 1);
  return own
    .split('.')
    .slice(-10)
    .map((_, i, parts) => parts.slice(i).join('.'));
}
