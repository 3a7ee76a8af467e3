import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, start, tempFolder } from '@cadastre/testing';
import { Certificates, EXTENSIONS, pemOf } from '@cadastre/testing/certificates';
import { call } from '@cadastre/testing/http';
import { startServer } from '@cadastre/testing/server';
import { eventually } from '@cadastre/testing/services';
import { expect, test } from 'vitest';

const ADA = '/DC=org/O=Lab, Inc./CN=1001/CN=Ada Łovelace';

async function site() {
  const made = new Certificates();
  const root = await made.issue('/CN=Root', EXTENSIONS.authority);
  const middle = await made.issue('/CN=People', 'basicConstraints=critical,CA:true,pathlen:0', root);
  const own = await made.issue('/CN=localhost', EXTENSIONS.server, root);
  const crl = await made.revoke(middle, []);
  const server = await startServer({
    config: { server: { tls: { cert: own.cert, key: own.key, clientCa: root.cert, crl } } },
  });
  await server.registry.users.create({ name: 'ada', dns: [ADA] });
  await server.registry.users.create({ name: 'eve', dns: ['CN=Eve,DC=org'] });
  const ada = await made.issue(ADA, EXTENSIONS.client, middle);
  const as = (holder, path, options = {}) =>
    call(server.url + path, {
      ca: readFileSync(root.cert),
      ciphers: 'DEFAULT@SECLEVEL=0',
      ...(holder && pemOf(holder)),
      ...options,
    });
  const login = (holder, user = 'ada') => as(holder, `/auth/auth?method=x509&username=${user}`);
  const proxyOf = (issuer, more = '', options = {}) =>
    made.issue(`${issuer.subject}/CN=77`, EXTENSIONS.proxy + more, issuer, options);
  return { made, root, middle, own, crl, server, ada, as, login, proxyOf };
}

test('takes a certificate, its proxy and a proxy of that', async () => {
  const { server, root, ada, as, login, proxyOf } = await site();
  const proxy = await proxyOf(ada, '', { days: 1 });
  for (const holder of [ada, proxy, await proxyOf(proxy)]) {
    const token = (await login(holder)).headers['x-authentication-token'];
    expect((await as(undefined, '/auth/whoami', { token })).text).toBe('ada');
  }
  const { expires } = (await as(proxy, '/api/auth/login', { body: { certificate: true } })).json;
  expect(expires).toBeLessThanOrEqual(Date.now() / 1000 + 86_400);
  const { subject } = (await as(proxy, '/auth/mydn')).json;
  expect(subject).toBe('CN=Ada Łovelace,CN=1001,O=Lab\\, Inc.,DC=org');
  await server.registry.users.update('ada', { dns: [subject] });

  expect((await as(proxy, '/api/namespaces', { body: { name: 'lab' } })).json.owner_user).toBe('ada');
  expect((await as(proxy, '/data/create_namespace?name=a')).status).toBe(200);
  expect(
    (await as(proxy, '/data/create_namespace?name=b', { headers: { 'sec-fetch-site': 'cross-site' } })).status,
  ).toBe(401);

  const home = tempFolder();
  writeFileSync(join(home, 'x509up'), Object.values(pemOf(proxy)).join(''));
  const env = { XDG_CONFIG_HOME: home, NODE_EXTRA_CA_CERTS: root.cert };
  const args = [BIN, 'login', '--cert', 'x509up', '--server', server.url, '--json'];
  expect((await start(home, process.execPath, args, env).done).json.user).toBe('ada');
  const untrusting = await start(home, process.execPath, args, { XDG_CONFIG_HOME: home }).done;
  expect([untrusting.code, untrusting.stderr]).toEqual([3, expect.stringContaining('NODE_EXTRA_CA_CERTS')]);
});

test('refuses forged and unsound chains', async () => {
  const { made, root, middle, ada, as, login, proxyOf } = await site();
  const { client, proxy, authority, server } = EXTENSIONS;
  const eve = await made.issue('/DC=org/CN=Eve', client, middle);
  const lookalike = await made.issue(ADA, client);
  // Signed by a key of the forger's, under Ada's name, and sent with her real chain.
  const forged = await made.issue(`${ADA}/CN=77`, `${proxy}\nauthorityKeyIdentifier=none`, {
    ...lookalike,
    chain: ada.chain,
  });
  const falseRoot = await made.issue('/CN=Root', authority);
  const cases = [
    [undefined, /No client certificate/],
    [forged, /proxy is not signed/],
    [await made.issue(`${ADA}/CN=77`, proxy, eve), /proxy's name/],
    [await made.issue(ADA, client, eve), /does not lead to an authority/],
    [await made.issue(`${ADA}/CN=77`, client, ada), /does not lead to an authority/],
    [await made.issue(ADA, `${client}\nauthorityKeyIdentifier=none`, falseRoot), /does not lead to an authority/],
    [await made.issue(ADA, client, { ...falseRoot, chain: falseRoot.cert }), /does not lead to an authority/],
    [{ ...lookalike, chain: lookalike.cert }, /does not lead to an authority/],
    [await made.issue('/CN=People/CN=77', proxy, middle), /is an authority|proxy is not signed/],
    [await proxyOf(await proxyOf(ada, ',pathlen:0')), /passed on further/],
    [await made.issue(`${ADA}/CN=77`, 'proxyCertInfo=critical,language:id-ppl-independent', ada), /policy/],
    [await proxyOf(ada, '', { days: -1 }), /expired/],
    [await proxyOf(await made.issue(ADA, client, middle, { days: -1 })), /expired/],
    [await made.issue(ADA, server, middle), /not meant for clients/],
    [await made.issue(ADA, client, middle, { digest: 'sha1' }), /SHA-1/],
    [await made.issue(ADA, client, await made.issue('/CN=Below', authority, middle)), /longer than/],
    [await made.issue(ADA, `${client}\n1.2.3.4=critical,ASN1:NULL`, root), /1\.2\.3\.4 is not supported/],
    [await made.issue(ADA.replace('1001', '1002'), client, middle), /does not have the subject/],
    [eve, /does not have the subject CN=Eve/],
  ];
  for (const [holder, message] of cases) {
    const { status, text } = await login(holder);
    expect([status, text]).toEqual([401, expect.stringMatching(message)]);
    expect((await as(holder, '/auth/whoami')).text).toBe(holder === eve ? 'eve' : '');
  }
});

test('follows a list of revocations as it changes', async () => {
  const { made, middle, crl, ada, login, proxyOf } = await site();
  const proxy = await proxyOf(ada);
  expect((await login(proxy)).status).toBe(200);
  copyFileSync(await made.revoke(middle, [ada], { others: 20_000 }), crl);
  await eventually(async () => expect((await login(proxy)).text).toMatch(/revoked/), 20);
  copyFileSync(await made.revoke(middle, [], { isStale: true }), crl);
  await eventually(async () => expect((await login(proxy)).text).toMatch(/out of date/), 20);
});

test('names the setting of a TLS file that cannot be used', async () => {
  const { own, root } = await site();
  const tryWith = (tls) => startServer({ config: { server: { tls: { cert: own.cert, key: own.key, ...tls } } } });
  await expect(tryWith({ key: root.key })).rejects.toThrow(/server\.tls: Give a certificate and its/);
  await expect(tryWith({ cert: 'gone.pem' })).rejects.toThrow(/server\.tls\.cert: .*gone\.pem cannot be read/);
  await expect(tryWith({ clientCa: root.key })).rejects.toThrow(/server\.tls\.clientCa: .* has no CERTIFICATE/);
});
