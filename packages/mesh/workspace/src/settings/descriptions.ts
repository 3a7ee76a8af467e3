/**
 * What each key of `cadastre.yaml` means, for the manual and for editors. Only `npm run docs` reads this, and it refuses
 * a key that is missing here. The texts are kept out of the schema because every command loads that.
 */
export const DESCRIPTIONS: Readonly<Record<string, string>> = {
  packages: 'The folders, or installed npm packages, that hold published products. `*` matches any text',
  ignore: 'The names of published assets to leave out of the catalog. `forget` adds to this list',
  locations: 'The folders and bucket URLs at which installed packages may keep their files',

  lakes: 'The scanned paths. Each item is a path, or a mapping with `path` and its options. `scan` adds to this list',
  'lakes[].path': "A folder, a file, a URL in an object store, or an Iceberg REST catalog's URL",
  'lakes[].name': 'Takes the whole path as one asset with this name',
  'lakes[].owner': 'The owner of the assets that are found',
  'lakes[].subject':
    'What the rows are about. Assets that hold parts or copies of the same rows share a subject. By default, each asset is its own subject',
  'lakes[].exclude': 'Glob patterns of the files and folders to leave out',
  'lakes[].inherit':
    'Whether the path takes the owner, subject, exclusions and read options of a scanned path that contains it. By default, `true`',
  'lakes[].replaces':
    'The places where the table was before a rewrite. `drift` watches them for new writes. Cadastre writes this list',
  'lakes[].replaces[].path': 'The old location',
  'lakes[].replaces[].digest': 'A digest of the files that were there at the rewrite',
  'lakes[].replaces[].shared': 'Whether other tables lie below the old location',
  'lakes[].allow': 'Further folders and URLs to which the metadata of Delta and Iceberg tables may point',
  'lakes[].warehouse': 'The warehouse to read, in an Iceberg REST catalog that has several',
  'lakes[].tokenVariable':
    "The environment variable that holds the Iceberg REST catalog's bearer token. By default, `CADASTRE_ICEBERG_TOKEN`",
  'lakes[].nulls': 'The texts that stand for null in files and in paths, such as `NA`',
  'lakes[].header': "Whether a CSV file's first line names its columns. By default, detected",
  'lakes[].skipAbove': 'The number of lines to skip above the header, or above the first row if there is no header',
  'lakes[].skipBelow': 'The number of lines to skip between the header and the first row, such as a line of units',
  'lakes[].skipLast': 'The number of lines to skip at the end, such as a line of totals',
  'lakes[].ragged': 'Whether lines may differ in their number of fields. Missing fields are null',
  'lakes[].emptyRows': 'Whether a line that has only delimiters is a row of nulls',
  'lakes[].delimiter': 'The one to four characters between the fields of a CSV file. By default, detected',
  'lakes[].escape':
    'The character before a quote inside a quoted value. With `none`, quotes are plain text. By default, detected',
  'lakes[].encoding':
    'A label of the WHATWG Encoding Standard, such as `utf-16le` or `shift_jis`. By default, detected',
  'lakes[].dateOrder': 'The order of day, month and year in dates such as `01/02/24`. By default, detected',
  'lakes[].decimal': "The mark before a number's fraction. By default, detected",
  'lakes[].types': 'Column types by column name, as in `{ zip: VARCHAR }`. They override the types in a contract',
  'lakes[].pathTemplate':
    "Takes a partition key from paths that are not `key=value`, as in `{year}/{month}/{day}`. It starts at the table's root",
  'lakes[].metadataFile':
    'The current metadata file of an Iceberg table, such as `v3.metadata.json`. The table stays at that file until you remove this key',

  buckets: 'Options for whole buckets, each under its URL, such as `s3://open-data`. `scan` adds to them',
  'buckets.<name>.anonymous': 'The bucket is public. No credentials are sent to it, and nothing is written to it',
  'buckets.<name>.requesterPays': 'You accept the charges of a requester-pays bucket on S3 or Google Cloud Storage',
  unions: 'Names that stand for several assets in SQL, as in `sales: [sales_east, sales_west]`. `*` matches any text',

  engine: 'The engine on which `sql`, `check` and `measure` run their scans. `--engine` overrides it',
  trino: 'The Trino cluster. `url`, `user`, `password`, `token` and `ca` may name environment variables',
  'trino.url': "The coordinator's URL",
  'trino.catalog': 'A Trino catalog that uses the Hive connector',
  'trino.schema': 'The schema for the tables, which is created if it is missing. Give each workspace its own',
  'trino.user': "The session's user. By default, `cadastre`",
  'trino.password': "The user's password. It is sent only over HTTPS",
  'trino.token': 'A JWT or an OAuth 2 access token, in place of `password`. It is sent only over HTTPS',
  'trino.ca': "A PEM file with the authority that signed the server's certificate. By default, Node's authorities",
  'trino.locations':
    'Where the cluster finds a folder or prefix that it knows by another name, as in `{ /mnt/lake: "hdfs://namenode:8020/lake" }`',

  scenario: 'The scenario file that `measure` uses when it is given none',
  fileConstant:
    'What opening one file costs in the cost model, in cells. By default, the `calibration`, or else 50,000',
  calibration: 'The measured cost of opening one file. `calibrate --save` writes it, and removes `fileConstant`',
  'calibration.constant': 'The measured cost, in cells',
  'calibration.low': 'The lower end of the measured range',
  'calibration.high': 'The upper end of the measured range',
  'calibration.storage': 'The storage that was measured',
  'calibration.on': 'The date of the measurement',
  queryLog: 'Whether `sql` records its statements in `.cadastre/queries.jsonl`, for layout advice',

  entities: 'The folders, files or globs that hold entity files and ODCS documents (`.yaml`, `.yml` and `.json`)',
  external: "The names of systems outside the workspace that a contract's lineage may name",
  webhook: 'The URL that gets a POST when checks change state. It may name environment variables',
  'webhook.url': 'The URL. Writing `webhook: URL` means the same',
  owners: "Settings for single owners, each under the owner's name",
  'owners.<name>.webhook': "A webhook that is told only about this owner's entities",
  'owners.<name>.webhook.url': 'The URL. Writing `webhook: URL` means the same',
  openlineage:
    'The receiver to which `publish` and `check` send OpenLineage events. `false` sends none. By default, the one in `OPENLINEAGE_URL`, if that is set',
  'openlineage.url': "The receiver's URL. It may name environment variables",
  'openlineage.endpoint': 'The path below the URL. By default, `api/v1/lineage`, unless the URL ends in `/lineage`',
  'openlineage.apiKey': `The environment variable that holds a bearer token, as in \`\${LINEAGE_KEY}\`. The token itself is refused`,
  'openlineage.namespace': 'The namespace of the jobs. By default, `OPENLINEAGE_NAMESPACE`, or else `cadastre`',

  platform:
    "The workspace folder or server whose catalog knows the consumers of this workspace's products. `diff` and `release` ask it",
  release: 'Settings for `release`',
  'release.registry':
    "The npm registry to publish to. `--registry` and a package's `publishConfig` override it. By default, the registry in npm's settings",
  'release.also': 'The folders of packages that are not data products, but are published with them',

  database:
    'The address of a PostgreSQL database for the registry, the catalog and the check history. It may name environment variables, and `CADASTRE_DATABASE_URL` overrides it. By default, everything is kept in `.cadastre/`',
  filters:
    "Your own MQL filters, each under its name. A filter is a module's path, a mapping with `module`, or a mapping with `database`, `table` and `on` that joins files to a table",
  'filters.<name>.module': 'For a module: its path, or the name of an installed package',
  'filters.<name>.options': 'For a module: the values that it gets as `options`',
  'filters.<name>.database': 'For a join: the address of a PostgreSQL database',
  'filters.<name>.table': 'For a join: the table to join files to',
  'filters.<name>.on': "For a join: maps the table's columns to the metadata keys or attributes of files",
  'filters.<name>.columns': 'For a join: the columns to add to each file. By default, all',
  'filters.<name>.prefix': "For a join: each column is added as `<prefix>.<column>`. By default, the filter's name",

  server: 'Settings for `serve`, which reads them when it starts. Paths and secrets may name environment variables',
  'server.host': 'The address to listen on. `--host` overrides it',
  'server.port': 'The port to listen on. 0 takes a free port, and `--port` overrides it',
  'server.url': 'The URL at which clients reach the server, with no path. Single sign-on returns to it',
  'server.trustProxy': 'The addresses or ranges of the proxies whose `X-Forwarded-*` headers are trusted',
  'server.requireSignIn': 'Closes `/api`, `/data`, `/iceberg` and `/metrics` to callers who have not signed in',
  'server.tokenHours': 'How many hours the token from a sign-in lasts',
  'server.log': 'The lowest level that is logged',
  'server.tls': 'Serves HTTPS. The files are read again when they change',
  'server.tls.cert': "A PEM file with the server's certificate chain",
  'server.tls.key': "A PEM file with the server's private key",
  'server.tls.clientCa': 'PEM files with the authorities whose client certificates may sign in',
  'server.tls.crl': 'Files with the revocation lists of those authorities',
  'server.digest': 'Turns on HTTP digest sign-in, which makes the registry keep an MD5 hash of each new password',
  'server.digest.realm': 'The digest realm',
  'server.ldap': 'Checks passwords against an LDAP directory. Give either `userDn` or `search`',
  'server.ldap.url': "The directory's `ldaps://` or `ldap://` URL",
  'server.ldap.startTls': 'Upgrades an `ldap://` connection to TLS. That is required except on loopback',
  'server.ldap.ca': "A PEM file with the authorities to trust for the directory. By default, Node's authorities",
  'server.ldap.userDn': 'The entry to bind as, with `{user}` where the name goes',
  'server.ldap.search': "Finds the user's entry by a search, which has to give exactly one entry",
  'server.ldap.search.base': 'The entry below which to search',
  'server.ldap.search.filter': 'The search filter, with `{user}` where the name goes',
  'server.ldap.search.bindDn': 'The entry to bind as for the search. By default, the search is anonymous',
  'server.ldap.search.bindPassword': 'The password of `bindDn`',
  'server.ldap.createUsers': 'Adds a user at their first sign-in, if the name is in lower case',
  'server.oidc': 'Signs users in through an OpenID Connect issuer. Give `clientId`, `audience` or both',
  'server.oidc.issuer': "The issuer's URL, which has to use HTTPS except on loopback",
  'server.oidc.clientId': "The server's client id at the issuer. With it, browsers can sign in",
  'server.oidc.clientSecret': "The client's secret. A public client has none",
  'server.oidc.tokenEndpointAuthMethod':
    'How the secret is sent to the issuer. By default, `client_secret_basic`, unless the issuer does not list it',
  'server.oidc.scope': 'The scopes that a sign-in from a browser asks for',
  'server.oidc.audience': "The issuer's signed JWTs for one of these audiences are accepted as bearer tokens",
  'server.oidc.userClaim': 'The claim that names the user. Choose one that people cannot set themselves',
  'server.oidc.createUsers': 'Adds a user at their first sign-in, if the name is free',
  'server.iceberg': 'Settings for the Iceberg REST catalog. Without them, its metadata is kept in `.cadastre/iceberg`',
  'server.iceberg.location':
    "A folder or URL for the tables' Iceberg metadata. The catalog's clients have to be able to read it",
  'server.limits': 'Limits on requests. A caller is a user who has signed in, or else an address',
  'server.limits.bodyMegabytes': 'The largest body of a request that declares, changes, adds or removes files',
  'server.limits.querySeconds': 'How long a query may take, including the time to send its result',
  'server.limits.idleSeconds':
    'A client is cut off if it sends under 64 kB of its body, or reads under 256 kB of a stream, in this time',
  'server.limits.waitSeconds': 'How long a request may wait for its turn before it gets status 429',
  'server.limits.requestsPerSecond': "The request rate of one caller, who may send ten seconds' worth at once",
  'server.limits.openRequests': 'How many requests one caller may have open',
  'server.limits.openQueries': 'How many queries of one caller run at once. Further queries wait',
  'server.limits.callerMegabytes': "How much memory one caller's requests and replies may take",
  'server.limits.signInAttempts': 'How many wrong passwords one address may send for one name within `signInSeconds`',
  'server.limits.signInSeconds': 'The period in which `signInAttempts` are counted',
  'server.limits.shutdownSeconds': 'How long open requests get to end after SIGTERM or SIGINT',
};
