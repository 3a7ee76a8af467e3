import { randomUUID } from 'node:crypto';
import { chmodSync, cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:https';
import { delimiter, join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { ContainerSASPermissions } from '@azure/storage-blob';
import { BIN, folderWith, parquet, REPOSITORY, start, tempFolder, writeFiles } from '@cadastre/testing';
import { Certificates, EXTENSIONS } from '@cadastre/testing/certificates';
import { gcsError } from '@cadastre/testing/gcs';
import { call } from '@cadastre/testing/http';
import { STORE_NAMES, useStores, xmlError } from '@cadastre/testing/object-stores';
import { listen } from '@cadastre/testing/relay';
import { spawnServer } from '@cadastre/testing/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';

const stores = useStores();

/** With this, Google's SDK signs in at the mock's token service. */
const SIGNED_IN = { STORAGE_EMULATOR_HOST: undefined };

const bytesOf = async (select) => readFileSync(join(await folderWith({ x: parquet(select) }), 'x'));

function workspace(env = {}) {
  const [folder, cache] = [tempFolder(), tempFolder()];
  const node = (...args) => start(folder, process.execPath, args, { CADASTRE_CACHE_DIR: cache, ...env }).done;
  const settings = () => parse(readFileSync(join(folder, 'cadastre.yaml'), 'utf8'));
  return { folder, node, settings, run: (...args) => node(BIN, ...args, '--json') };
}

/** A table `t` with one row in each partition. */
async function lakeIn(store, partitions = 2) {
  const [prefix, row] = [randomUUID(), await bytesOf('SELECT 1 AS id')];
  for (let k = 0; k < partitions; k++) await store.put(`${prefix}/t/k=${k}/0.parquet`, row);
  return { prefix, url: `${store.url}/${prefix}` };
}

const COUNT = 'SELECT count(id) AS n FROM t';

describe.each(['Azure', 'GCS'])('%s', (name) => {
  /** Not the spelling that is stored. */
  const spelled = (url) => url.replace(/^abfss:\/\/lake@[^/]*/, 'az://lake').replace('gs://', 'gcs://');

  test('a lake is scanned, queried, watched, measured and rewritten', async () => {
    const store = stores[name];
    const { prefix, url } = await lakeIn(store);
    await store.put(`${prefix}/names/k=a%2Fb +c/0.csv`, 'id;name\n1;Köln\n');
    const { run, settings } = workspace(SIGNED_IN);
    expect(await run('scan', spelled(url))).toMatchObject({ code: 0, json: { catalogued: 3 } });
    expect(settings().lakes).toEqual([{ path: url }]);
    expect(await run('sql', 'FROM names')).toMatchObject({ json: [{ id: 1, name: 'Köln', k: 'a/b +c' }], stderr: '' });
    expect((await run('drift')).code).toBe(0);
    await store.put(`${prefix}/t/k=1/0.parquet`, await bytesOf('SELECT 1 AS id FROM range(3)'));
    expect(await run('drift')).toMatchObject({ code: 1, json: { stale: [{ asset: 't', degree: 'estimate' }] } });
    expect((await run('refresh')).json.filesOpened).toBe(1);
    expect((await run('calibrate', spelled(`${url}/t`))).code).toBe(0);
    const moved = await run('repartition', 't', '--key', 'id', '--to', spelled(`${url}-by-id`), '--apply');
    expect(moved).toMatchObject({ code: 0, json: { to: { location: `${url}-by-id` } } });
    expect((await run('sql', COUNT)).json).toEqual([{ n: 4 }]);
  });

  test('a product is published twice, collected, verified and read by its own reader', async () => {
    const url = `${stores[name].url}/${randomUUID()}`;
    const { folder, run } = workspace(SIGNED_IN);
    const publish = async (n) => {
      await writeFiles(folder, {
        'cadastre.yaml': '',
        'product.ts': `import { defineProduct, z } from 'cadastre';
          export default defineProduct({ name: 't', owner: 'o', location: '${spelled(url)}', partitionKey: ['k'],
            schema: z.object({ k: z.string(), n: z.int() }), rows: [{ k: 'a/b', n: ${n} }, { k: 'c', n: 2 }] });`,
      });
      const { code, stderr, json } = await run('publish');
      expect(code, stderr).toBe(0);
      return json.published[0];
    };
    expect(await publish(1)).toMatchObject({ folder: `${url}/t/data`, changed: true });
    expect(await publish(1)).toMatchObject({ changed: false });
    expect(await publish(5)).toMatchObject({ changed: true });
    await run('build');
    const seen = stores[name].relay.intercept();
    expect((await run('gc', '--keep', '1', '--apply')).code).toBe(0);
    expect(seen.filter(({ method, url }) => method === 'DELETE' && url.includes('.parquet'))).toHaveLength(1);
    expect((await run('verify')).code).toBe(0);
    expect((await run('sql', 'SELECT sum(n) AS n FROM t')).json).toEqual([{ n: 7 }]);

    const consumer = workspace(SIGNED_IN);
    cpSync(join(folder, 'published'), join(consumer.folder, 'published'), { recursive: true });
    const script = `import { read } from './published/index.mjs';
      for await (const row of read({ where: { k: 'a/b' } })) console.log(JSON.stringify(row));`;
    const read = () => consumer.node('--input-type=module', '-e', script);
    expect((await read()).stderr).toMatch(/Install @(azure|google-cloud)\/storage.* to read the files at/);
    symlinkSync(join(REPOSITORY, 'node_modules'), join(consumer.folder, 'node_modules'));
    expect((await read()).json).toEqual({ k: 'a/b', n: 5 });
  });
});

describe.each(STORE_NAMES)('%s', (name) => {
  test('a role that may read only prefix/* scans and queries it', async () => {
    const { prefix, url } = await lakeIn(stores[name]);
    const { relay, refusals } = stores[name];
    relay.intercept((seen) => (seen.url.includes(`${prefix}/`) ? undefined : refusals.denied));
    const { run } = workspace();
    expect((await run('scan', url)).code).toBe(0);
    expect([(await run('sql', COUNT)).json, (await run('drift')).code]).toEqual([[{ n: 2 }], 0]);
  });

  test('of 60 objects, one that goes during a scan or a query is named alone', async () => {
    const store = stores[name];
    const { prefix, url } = await lakeIn(store, 60);
    const gone = name === 'GCS' ? gcsError(404, 'notFound', 'No such object') : xmlError(404, 'NoSuchKey', 'Gone');
    const hide = (k) => store.relay.intercept((seen) => (seen.url.includes(`/k=${k}/0.parquet`) ? gone : undefined));
    const { run } = workspace();
    hide(7);
    expect(await run('scan', url)).toMatchObject({
      code: 1,
      json: { catalogued: 59, failed: 1 },
      stdout: expect.stringMatching(/k=7\/0.parquet.*it is no longer there/s),
    });
    await store.remove(`${prefix}/t/k=7/0.parquet`);
    expect((await run('refresh')).code).toBe(0);
    hide(8);
    expect(await run('sql', COUNT)).toMatchObject({
      code: 3,
      stderr: `Error: ${url}/t/k=8/0.parquet cannot be read: it is no longer there\n`,
    });
  });
});

/** Each archives `k=7`, and gives what restores it. */
const ARCHIVERS = {
  async Azure(prefix) {
    const blob = stores.Azure.container.getBlobClient(`${prefix}/t/k=7/0.parquet`);
    await blob.setAccessTier('Archive');
    return () => blob.setAccessTier('Hot');
  },
  S3() {
    let isRestored = false;
    stores.S3.relay.intercept(async ({ method, url, headers }, pass) => {
      const reply = await pass();
      if (url.includes('list-type')) {
        const isAsked = headers['x-amz-optional-object-attributes'] === 'RestoreStatus';
        const status = '<RestoreStatus><IsRestoreInProgress>false</IsRestoreInProgress></RestoreStatus>';
        const archived = `$1GLACIER</StorageClass>${isRestored && isAsked ? status : ''}`;
        const body = String(reply.body).replace(/(k=7\/0.parquet.*?<StorageClass>)\w+<\/StorageClass>/, archived);
        return { status: reply.status, body };
      }
      if (!url.includes('k=7/0.parquet') || isRestored) return reply;
      if (method === 'HEAD') return { ...reply, headers: { ...reply.headers, 'x-amz-storage-class': 'GLACIER' } };
      return xmlError(403, 'InvalidObjectState', "The operation is not valid for the object's storage class");
    });
    return () => {
      isRestored = true;
    };
  },
};

test.each(['S3', 'Azure'])('%s: an archived object fails alone, until it is restored', async (name) => {
  const { prefix, url } = await lakeIn(stores[name], 60);
  const [before, after] = [workspace(), workspace()];
  await before.run('scan', url);
  const restore = await ARCHIVERS[name](prefix);
  expect(await after.run('scan', url)).toMatchObject({
    code: 1,
    json: { catalogued: 59, failed: 1 },
  });
  for (const { run } of [before, after]) {
    const stderr = expect.stringContaining('k=7/0.parquet: it is archived, and has to be restored first');
    expect(await run('sql', COUNT)).toMatchObject({ code: 1, stderr });
    expect((await run('sql', `${COUNT} WHERE k = 8`)).json).toEqual([{ n: 1 }]);
  }
  await restore();
  expect((await after.run('refresh')).code).toBe(0);
  expect((await after.run('sql', COUNT)).json).toEqual([{ n: 60 }]);
});

/** Asks for the rows of `t` in every way that has to honour a bucket's options. */
async function expectReadable({ folder, run, node }, env) {
  expect([(await run('sql', COUNT)).json, (await run('drift')).code]).toEqual([[{ n: 2 }], 0]);
  const script = `import { openCadastre } from ${JSON.stringify(join(REPOSITORY, 'dist/index.js'))};
    const cadastre = await openCadastre();
    console.log(Number((await cadastre.sql('${COUNT}'))[0].n));
    await cadastre.close();`;
  expect((await node('--input-type=module', '-e', script)).json).toBe(2);
  const server = await spawnServer(folder, { ...env, CADASTRE_CACHE_DIR: tempFolder() });
  expect(await call(`${server.url}/api/drift`)).toMatchObject({ status: 200, json: { stale: [], unchecked: [] } });
}

const OPEN_TO_ALL = {
  async S3() {
    const client = new S3Client({ forcePathStyle: true });
    await client.send(new CreateBucketCommand({ Bucket: 'public' }));
    const Body = await bytesOf('SELECT 1 AS id FROM range(2)');
    await client.send(new PutObjectCommand({ Bucket: 'public', Key: 'open/t/0.parquet', Body }));
    return { bucket: 's3://public', url: 's3://public/open' };
  },
  async Azure() {
    await stores.Azure.container.setAccessPolicy('container');
    onTestFinished(async () => void (await stores.Azure.container.setAccessPolicy()));
    return { bucket: stores.Azure.url, ...(await lakeIn(stores.Azure)) };
  },
  GCS: async () => ({ bucket: stores.GCS.url, ...(await lakeIn(stores.GCS)) }),
};

test.each(STORE_NAMES)('%s: --anonymous is remembered, and no credentials are needed or sent', async (name) => {
  const { bucket, url } = await OPEN_TO_ALL[name]();
  const env = {
    ...SIGNED_IN,
    AWS_ACCESS_KEY_ID: undefined,
    AZURE_STORAGE_KEY: undefined,
    GOOGLE_APPLICATION_CREDENTIALS: '{"private_key":"HIDDEN"}',
  };
  const here = workspace(env);
  const refused = await here.run('scan', url);
  // Azure's SDK signs in only for an https endpoint.
  const words = name === 'Azure' ? /TLS/ : /no usable credentials.*--anonymous/;
  expect(refused).toMatchObject({ code: 3, stderr: expect.stringMatching(words) });
  expect(refused.stderr).not.toContain('HIDDEN');
  const seen = stores[name].relay.intercept();
  expect((await here.run('scan', url, '--anonymous')).code).toBe(0);
  expect(here.settings().buckets).toEqual({ [bucket]: { anonymous: true } });
  await expectReadable(here, env);
  expect(seen.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test.each(['S3', 'GCS'])('%s: --requester-pays is remembered, and is never assumed', async (name) => {
  const { relay, refusals } = stores[name];
  const { url } = await lakeIn(stores[name]);
  const unpaid = gcsError(400, 'required', 'Bucket is a requester pays bucket but no user project provided.');
  relay.intercept(({ url, headers }) => {
    if (headers['x-amz-request-payer'] === 'requester' || /userProject=test-project|^\/token/.test(url)) return;
    return name === 'S3' ? refusals.denied : unpaid;
  });
  const here = workspace(SIGNED_IN);
  expect(await here.run('scan', url)).toMatchObject({ code: 3, stderr: expect.stringContaining('--requester-pays') });
  expect((await here.run('scan', `${url}/none`, '--requester-pays')).code).toBe(2);
  expect(existsSync(join(here.folder, 'cadastre.yaml'))).toBe(false);
  expect((await here.run('scan', url, '--requester-pays')).code).toBe(0);
  expect(here.settings().buckets).toEqual({ [stores[name].url]: { requesterPays: true } });
  await expectReadable(here, SIGNED_IN);
});

test.each([
  [['.', '--anonymous'], 'is on disk'],
  [['s3://lake', '--anonymous', '--requester-pays'], 'Choose one'],
  [['az://lake', '--requester-pays'], 'Azure has no requester-pays'],
  [['gs://lake', '--requester-pays'], 'Set GOOGLE_CLOUD_PROJECT'],
  [['az://lake/a?sv=1&sig=SECRET'], 'holds credentials'],
])('scan %j is refused', async (args, words) => {
  const { folder, run } = workspace({ GOOGLE_CLOUD_PROJECT: undefined });
  await writeFiles(folder, { 'cadastre.yaml': '' });
  const { code, stdout, stderr } = await run('scan', ...args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  expect(stdout + stderr).not.toContain('SECRET');
});

test('S3: an endpoint in a profile gets path-style addresses', async () => {
  const { url } = await lakeIn(stores.S3);
  // The SDK puts no bucket before an IP address in any case.
  const endpoint = stores.S3.relay.endpoint.replace('127.0.0.1', 'localhost');
  const config = join(await folderWith({ config: `[profile own]\nendpoint_url = ${endpoint}\n` }), 'config');
  const credentials = 'aws_access_key_id = test\naws_secret_access_key = test-secret\n';
  const file = join(await folderWith({ credentials: `[own]\n${credentials}` }), 'credentials');
  const { run } = workspace({
    AWS_PROFILE: 'own',
    AWS_CONFIG_FILE: config,
    AWS_SHARED_CREDENTIALS_FILE: file,
    ...Object.fromEntries(['ENDPOINT_URL', 'ENDPOINT_URL_S3', 'ACCESS_KEY_ID'].map((key) => [`AWS_${key}`, undefined])),
  });
  const seen = stores.S3.relay.intercept();
  expect((await run('scan', url)).code).toBe(0);
  expect([...new Set(seen.map(({ headers }) => `http://${headers.host}`))]).toEqual([endpoint]);
});

test('Azure: a SAS token reads, and is neither stored nor shown when it has expired', async () => {
  const { url } = await lakeIn(stores.Azure);
  const scanWith = async (hours, variable) => {
    const options = {
      permissions: ContainerSASPermissions.parse('rl'),
      expiresOn: new Date(Date.now() + hours * 36e5),
    };
    const { search, searchParams } = new URL(await stores.Azure.container.generateSasUrl(options));
    const string = `BlobEndpoint=${stores.Azure.env.AZURE_STORAGE_SERVICE_ENDPOINT};SharedAccessSignature=${search.slice(1)}`;
    const value = variable === 'SAS_TOKEN' ? search : string;
    const { folder, run } = workspace({ AZURE_STORAGE_KEY: undefined, [`AZURE_STORAGE_${variable}`]: value });
    const outcome = await run('scan', url);
    const stored = await start(folder, 'grep', ['-rl', 'sig=', '.']).done;
    expect(stored.stdout).toBe('');
    expect(decodeURIComponent(outcome.stdout + outcome.stderr)).not.toContain(searchParams.get('sig'));
    return outcome;
  };
  for (const variable of ['SAS_TOKEN', 'CONNECTION_STRING']) {
    expect((await scanWith(1, variable)).code).toBe(0);
    expect(await scanWith(-1, variable)).toMatchObject({ code: 3, stderr: expect.stringContaining('have expired') });
  }
});

test("Azure: without a key, the token of the Azure CLI's sign-in is sent", async () => {
  const token = JSON.stringify({ accessToken: 'test-token', expires_on: Math.round(Date.now() / 1000) + 3600 });
  const folder = await folderWith({ az: `#!/bin/sh\necho '${token}'\n` });
  chmodSync(join(folder, 'az'), 0o755);
  // A token goes only over TLS.
  const issued = await new Certificates().issue('/CN=test', EXTENSIONS.server);
  const sent = new Set();
  const [key, cert] = [issued.key, issued.cert].map((file) => readFileSync(file));
  const server = createServer({ key, cert }, (incoming, outgoing) => {
    sent.add(incoming.headers.authorization);
    const { status, headers, body } = stores.Azure.refusals.expired;
    outgoing.writeHead(status, headers).end(body);
  });
  onTestFinished(() => server.close().closeAllConnections());
  const { run } = workspace({
    PATH: folder + delimiter + process.env.PATH,
    NODE_EXTRA_CA_CERTS: issued.cert,
    AZURE_STORAGE_KEY: undefined,
    AZURE_STORAGE_SERVICE_ENDPOINT: `https://127.0.0.1:${await listen(server)}/cadastre`,
  });
  expect(await run('scan', 'az://lake/a')).toMatchObject({ code: 3, stderr: expect.stringContaining('have expired') });
  expect([...sent]).toEqual(['Bearer test-token']);
  await writeFiles(folder, { az: '#!/bin/sh\necho "Please run \'az login\'" >&2\nexit 1\n' });
  expect((await run('scan', 'az://lake/a')).stderr).toMatch(/no usable credentials.*"az login".*--anonymous/);
});

test('GCS: a sign-in that has lapsed is named', async () => {
  const body = JSON.stringify({ error: 'invalid_grant', error_description: 'Token has been expired or revoked.' });
  stores.GCS.relay.intercept(() => ({ status: 400, headers: { 'content-type': 'application/json' }, body }));
  expect(await workspace(SIGNED_IN).run('scan', 'gs://lake/a')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('the credentials for Cloud Storage have expired'),
  });
});
