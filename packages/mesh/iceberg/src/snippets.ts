// The web app shows these too, so this file imports nothing.

export const NAMESPACE = 'mesh';

export interface Snippets {
  readonly python: string;
  /** It goes on from the one for Python. */
  readonly duckdb: string;
  /** For a cluster that has the catalog under the name `cadastre`. */
  readonly trino: string;
}

/** Code that reads a table from the Iceberg catalog of the server at `url`. */
export function snippetsFor(table: string, url: string): Snippets {
  const text = (value: string): string => JSON.stringify(value);
  const python = [
    'import os',
    'from pyiceberg.catalog import load_catalog',
    '',
    `catalog = load_catalog("cadastre", uri=${text(`${url.replace(/\/+$/, '')}/iceberg`)}, token=os.environ.get("CADASTRE_TOKEN"))`,
    `table = catalog.load_table((${text(NAMESPACE)}, ${text(table)}))`,
    'print(table.scan(limit=10).to_arrow())',
  ];
  return {
    python: python.join('\n'),
    duckdb: 'table.scan().to_duckdb("scanned").sql("SELECT count(*) FROM scanned").show()',
    trino: `SELECT * FROM cadastre.${NAMESPACE}."${table.replaceAll('"', '""')}" LIMIT 10`,
  };
}
