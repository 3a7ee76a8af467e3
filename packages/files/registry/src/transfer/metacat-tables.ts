// What is read from the tables of MetaCat 4. Each statement has an order, so the same database gives the same lines.

const seconds = (column: string): string =>
  `CASE WHEN isfinite(${column}) THEN extract(epoch FROM ${column})::float8 END`;
const objectOf = (column: string): string =>
  `CASE WHEN jsonb_typeof(${column}) = 'object' THEN ${column} ELSE '{}' END`;
/** A column that is not an object, and not empty either. */
const isOdd = (column: string): string =>
  `coalesce(${column} NOT IN ('null', '[]') AND jsonb_typeof(${column}) <> 'object', false)`;

const CREATED = `creator, ${seconds('created_timestamp')} AS created_timestamp`;
const UPDATED = `updated_by, ${seconds('updated_timestamp')} AS updated_timestamp`;

/** One JSON object a row, in the order of the export format. `order` is of the columns as they are named here. */
const entries = (columns: string, table: string, order: string): string =>
  `SELECT row_to_json(e)::text FROM (SELECT ${columns} FROM ${table} t) e ORDER BY ${order}`;

export const DEFINITIONS = {
  user: entries(
    `username AS name, nullif(name, '') AS full_name, nullif(email, '') AS email, strpos(flags, 'a') > 0 AS admin,
      nullif(auid, '') AS auid, ${objectOf('auth_info')} AS auth_info`,
    'users',
    'name',
  ),
  role: entries(
    'name, description, array(SELECT username FROM users_roles WHERE role_name = t.name ORDER BY 1) AS members',
    'roles',
    'name',
  ),
  namespace: entries(`name, owner_user, owner_role, description, ${CREATED}`, 'namespaces', 'name'),
  category: entries(
    `path, owner_user, owner_role, description, restricted, definitions, ${CREATED}`,
    'parameter_categories',
    'path',
  ),
  query: entries(
    `namespace, name, coalesce(source, '') AS source, description, metadata, ${CREATED}`,
    'queries',
    'namespace, name',
  ),
  dataset: entries(
    `namespace, name, description, frozen, monotonic, metadata, file_metadata_requirements AS file_meta_requirements,
      ${CREATED}, ${UPDATED}`,
    'datasets',
    'namespace, name',
  ),
  subset: entries(
    "parent_namespace || ':' || parent_name AS parent, child_namespace || ':' || child_name AS child",
    'datasets_parent_child',
    'parent, child',
  ),
} as const;

/** For files that MetaCat holds in no namespace. */
export const NO_NAMESPACE = 'no_namespace';

/** A file's line, and its id if something had to be filled in. Oldest first, so that files of one time lie together. */
export const FILES = `SELECT row_to_json(e)::text,
    CASE WHEN coalesce(f.size, -1) < 0 OR coalesce(f.name, '') = '' OR f.namespace IS NULL OR ${isOdd('f.metadata')} OR ${isOdd('f.checksums')}
      THEN f.id END
  FROM files f, LATERAL (SELECT
    id AS fid, coalesce(namespace, '${NO_NAMESPACE}') AS namespace, coalesce(nullif(name, ''), id) AS name,
    greatest(size, 0) AS size, ${objectOf('metadata')} AS metadata,
    (SELECT jsonb_object_agg(key, value) FROM jsonb_each_text(${objectOf('checksums')}) WHERE value IS NOT NULL) AS checksums,
    ${CREATED}, ${UPDATED}, retired, retired_by, ${seconds('retired_timestamp')} AS retired_timestamp,
    array(SELECT parent_id FROM parent_child WHERE child_id = f.id ORDER BY 1) AS parents,
    array(SELECT dataset_namespace || ':' || dataset_name FROM files_datasets WHERE file_id = f.id ORDER BY 1) AS datasets
  ) e ORDER BY f.created_timestamp, f.id`;

/** The schemas that hold a MetaCat. */
export const SCHEMAS = `SELECT nspname::text FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relname IN ('files', 'files_datasets', 'parent_child', 'parameter_categories')
  GROUP BY nspname HAVING count(*) = 4 ORDER BY 1`;
