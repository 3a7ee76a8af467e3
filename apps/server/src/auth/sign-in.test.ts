import { createHash } from 'node:crypto';
import { call } from '@cadastre/testing/http';
import { startServer } from '@cadastre/testing/server';
import { eventually } from '@cadastre/testing/services';
import { decodeJwt, SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { localPath } from './sessions.ts';

const PASSWORD = 'correct:hörse';

async function site(settings = {}) {
  const server = await startServer({ config: { server: settings } });
  await server.registry.users.create({ name: 'ada', password: PASSWORD });
  const at = (path, options) => call(server.url + path, options);
  const login = (password = PASSWORD, user = 'ada', more = {}) =>
    at('/api/auth/login', { body: { user, password, ...more } });
  const fault = async (token) => (await at('/api/auth/me', { token })).json.error?.message;
  return { ...server, at, login, fault };
}

test('a password gives a token, by either protocol, and nothing secret is logged', async () => {
  const { at, login, log } = await site();
  const { token } = (await login()).json;
  expect((await at('/api/auth/me', { token })).json.user.name).toBe('ada');
  const other = (
    await at('/auth/auth?method=ldap', { body: `ada:${PASSWORD}`, headers: { 'content-type': 'text/json' } })
  ).headers['x-authentication-token'];
  expect(other).not.toBe(token);
  expect((await at('/auth/verify', { headers: { 'x-authentication-token': other } })).text).toBe('OK');
  for (const [password, user] of [['wrong'], [''], [PASSWORD, 'nobody'], ['x', PASSWORD], ['x', 'a\0']]) {
    expect((await login(password, user)).json.error.message).toBe('The name or password is wrong.');
  }
  expect((await at('/api/auth/login', { body: `{"password": ${PASSWORD}}` })).text).not.toContain('correct');
  await at(`/api/users?token=${token}`);
  expect(log.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ route: '/api/auth/me', user: 'ada', status: 200 }),
  );
  expect(log.join()).not.toMatch(/hörse|eyJ/);
});

test('refuses tokens that are expired, unsigned, altered or of another server', async () => {
  const { at, services, tokenFor, fault } = await site();
  const token = await tokenFor('ada');
  const claims = decodeJwt(token);
  const [head, , signature] = token.split('.');
  const altered = `${head}.${Buffer.from(JSON.stringify({ ...claims, exp: claims.exp + 1 })).toString('base64url')}.${signature}`;
  const guessed = await new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.alloc(32));
  for (const bad of [new UnsecuredJWT(claims).encode(), altered, guessed, await (await site()).tokenFor('ada'), 'x']) {
    expect(await fault(bad)).toMatch(/not valid/);
    expect((await at('/api/namespaces', { token: bad })).status).toBe(401);
    expect((await at('/data/namespaces', { token: bad })).status).toBe(200);
  }
  const brief = (await services.tokens.issue('ada', Date.now() / 1000 + 3)).token;
  expect(await fault(brief)).toBeUndefined();
  await eventually(async () => expect(await fault(brief)).toMatch(/expired/), 10);
});

test('tokens outlast a restart, and end with a logout, a new password or their user', async () => {
  const first = await site();
  await first.registry.users.create({ name: 'root', admin: true });
  const [kept, ended, root] = await Promise.all(['ada', 'ada', 'root'].map(first.tokenFor));
  const derived = (await first.at('/api/auth/login', { body: { token: ended } })).json.token;
  await first.at('/api/auth/logout', { method: 'POST', token: ended });
  expect(await first.fault(ended)).toMatch(/revoked/);
  await first.close();

  const { url, tokenFor } = await startServer({ root: first.workspace.root });
  const works = async (token) => (await call(`${url}/auth/verify`, { token })).status === 200;
  expect(await Promise.all([kept, ended, derived].map(works))).toEqual([true, false, false]);
  await call(`${url}/api/user?name=ada`, { method: 'PATCH', token: kept, body: { password: 'something else' } });
  expect(await works(kept)).toBe(false);
  for (const path of ['user/tokens', 'user']) {
    const token = await tokenFor('ada');
    expect(await works(token)).toBe(true);
    await call(`${url}/api/${path}?name=ada`, { method: 'DELETE', token: root });
    await call(`${url}/api/users`, { token: root, body: { name: 'ada' } });
    expect(await works(token)).toBe(false);
  }
});

test('limits failed attempts, in a burst too, and counts no success', async () => {
  const { login, at } = await site({ limits: { signInAttempts: 2 } });
  for (const password of [PASSWORD, 'wrong', PASSWORD, PASSWORD])
    expect((await login(password)).status).toBe(password === PASSWORD ? 200 : 401);
  const burst = await Promise.all(['ada', 'ADA', 'ada', 'Ada', 'ada'].map((user) => login('wrong', user)));
  expect(burst.map(({ status }) => status).sort()).toEqual([401, 401, 429, 429, 429]);
  const locked = await at('/auth/auth?method=ldap', {
    body: `ada:${PASSWORD}`,
    headers: { 'x-forwarded-for': '127.0.0.9' },
  });
  expect([locked.status, locked.headers['retry-after']]).toEqual([429, '300']);
  const statuses = [];
  for (let i = 0; i < 18; i++) statuses.push((await login('', `user${i}`)).status);
  expect(statuses).toEqual([...Array(17).fill(401), 429]);
});

test('digest is off by default, and its nonces serve once', async () => {
  const uri = '/auth/auth?method=digest';
  expect((await (await site()).at(uri)).headers['www-authenticate']).toBeUndefined();
  const { at } = await site({ digest: { realm: 'lab' } });
  const md5 = (text) => createHash('md5').update(text).digest('hex');
  const answer = (nonce, secret = md5(`ada:lab:${PASSWORD}`), user = 'ada') => {
    const response = md5(`${secret}:${nonce}:00000001:c:auth:${md5(`GET:${uri}`)}`);
    const authorization = `Digest username="${user}", nonce="${nonce}", uri="${uri}", response="${response}", qop="auth", nc=00000001, cnonce="c"`;
    return at(uri, { headers: { authorization } });
  };
  const nonce = /nonce="([^"]+)"/.exec((await at(uri)).headers['www-authenticate'])[1];
  expect((await answer(nonce, md5('ada:lab:wrong'))).status).toBe(401);
  expect((await answer(nonce, '', 'nobody')).status).toBe(401);
  expect((await answer(`9${nonce}`)).status).toBe(401);
  const twice = await Promise.all([answer(nonce), answer(nonce)]);
  expect(twice.map(({ status }) => status).sort()).toEqual([200, 401]);
});

test('a cookie writes only from our own pages, and never by a GET', async () => {
  const { url, at, login, registry } = await site();
  const { headers, json } = await login(PASSWORD, 'ada', { cookie: true });
  expect([json.token, headers['set-cookie'][0]]).toEqual([undefined, expect.stringMatching(/HttpOnly; SameSite=Lax/)]);
  const cookie = headers['set-cookie'][0].split(';')[0];
  const pages = {
    fetched: { 'sec-fetch-site': 'same-origin' },
    origin: { origin: url },
    silent: {},
    typed: { 'sec-fetch-site': 'none' },
    sibling: { 'sec-fetch-site': 'same-site', origin: 'http://127.0.0.1:1' },
    other: { 'sec-fetch-site': 'cross-site' },
    otherPort: { origin: 'http://127.0.0.1:1' },
    sandboxed: { origin: 'null' },
  };
  for (const [name, said] of Object.entries(pages)) {
    await at('/api/namespaces', { body: { name }, headers: { cookie, ...said } });
    expect((await at(`/data/create_namespace?name=get-${name}`, { headers: { cookie, ...said } })).status).toBe(401);
  }
  expect((await registry.namespaces.list({ owner_user: 'ada' })).items.map(({ name }) => name)).toEqual([
    'fetched',
    'origin',
  ]);
  expect((await at('/api/auth/logout', { method: 'POST', headers: { cookie, ...pages.other } })).status).toBe(403);
  expect(
    (await at('/api/auth/login', { body: { user: 'ada', password: PASSWORD }, headers: pages.other })).status,
  ).toBe(403);
  expect((await at('/api/auth/me', { headers: { cookie } })).json.user.name).toBe('ada');
  await at('/api/auth/logout', { method: 'POST', headers: { cookie, ...pages.origin } });
  expect((await at('/api/auth/me', { headers: { cookie } })).json.user).toBeNull();
});

test('requireSignIn closes every route that gives data', async () => {
  const { at, tokenFor } = await site({ requireSignIn: true });
  const { paths } = (await at('/api/openapi.json')).json;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [path, method]),
  );
  expect(routes.length).toBeGreaterThan(50);
  expect(JSON.stringify(paths['/api/files'].post.requestBody)).not.toContain('readOnly');
  const others = ['/metrics', '/data/namespaces', '//data//namespaces', '/%61pi/users', '/data/query'].map((path) => [
    path,
    'GET',
  ]);
  for (const [path, method] of [...routes.filter(([path]) => !path.startsWith('/api/auth/')), ...others]) {
    expect([path, (await at(path, { method })).status]).toEqual([path, 401]);
  }
  expect((await at('/healthz')).status).toBe(200);
  expect((await at('/api/users', { token: await tokenFor('ada') })).status).toBe(200);
});

test('sends a browser only to a path of this server', () => {
  const bad = ['//a.test', '/\\a.test', '/\t/a.test', '/.//a.test', 'https://a.test', 'javascript:1', undefined];
  expect(bad.map(localPath)).toEqual(bad.map(() => '/'));
  expect(localPath('/#/query?q=ü')).toBe('/#/query?q=%C3%BC');
});

test.each([
  [{ ldap: { url: 'ldap://directory.invalid', userDn: 'uid={user}' } }, /server\.ldap\.url: Passwords would cross/],
  [{ ldap: { url: 'ldaps://directory.invalid' } }, /either userDn or search/],
  [{ oidc: { issuer: 'http://issuer.invalid', audience: 'a' } }, /server\.oidc\.issuer: Give an https URL/],
  [{ requireSignin: true }, /Did you mean "requireSignIn"/],
])('does not start with %j', async (server, message) => {
  await expect(startServer({ config: { server } })).rejects.toThrow(message);
});
