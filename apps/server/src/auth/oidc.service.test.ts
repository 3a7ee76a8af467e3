import { once } from 'node:events';
import { createServer } from 'node:http';
import { BIN, start, tempFolder } from '@cadastre/testing';
import { call } from '@cadastre/testing/http';
import { startServer } from '@cadastre/testing/server';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import Provider from 'oidc-provider';
import { expect, onTestFinished, test } from 'vitest';

const AUDIENCE = 'urn:cadastre';

async function site(settings = {}, { takesOnlyPost = false } = {}) {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${listener.address().port}`;
  const oidc = { issuer, clientId: 'cadastre', clientSecret: 'shh-secret', audience: AUDIENCE, ...settings };
  const server = await startServer({ config: { server: { oidc } } });
  await server.registry.users.create({ name: 'ada', auid: 'id-1' });
  await server.registry.users.create({ name: 'robot' });
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: 'one' }] },
    cookies: { keys: ['test'] },
    clients: [
      { client_id: 'cadastre', client_secret: 'shh-secret', redirect_uris: [`${server.url}/api/auth/oidc/callback`] },
      {
        client_id: 'robot',
        client_secret: 'beep',
        grant_types: ['client_credentials'],
        response_types: [],
        redirect_uris: [],
      },
    ],
    pkce: { required: () => true },
    ttl: { ClientCredentials: 600, AccessToken: 600, IdToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    claims: { openid: ['sub'], profile: ['preferred_username'], email: ['email', 'email_verified'] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({
        sub,
        preferred_username: sub.replace('id-', ''),
        email: `${sub}@lab.test`,
        email_verified: sub === 'id-1',
      }),
    }),
    features: {
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ audience, scope: '', accessTokenFormat: 'jwt' }),
      },
    },
  });
  const answer = provider.callback();
  listener.on('request', (request, response) => {
    // This provider takes a secret either way, so the header of a client that may only post it is made wrong.
    if (takesOnlyPost && request.url === '/token' && request.headers.authorization)
      request.headers.authorization = `Basic ${btoa('cadastre:wrong')}`;
    answer(request, response);
  });
  return { server, issuer, privateKey, listener };
}

/** Follows redirects with a jar of cookies, and fills in the provider's forms as `subject`. */
async function browse(first, subject, { stopAt = /^$/, jar = new Map() } = {}) {
  for (let [url, body] = [first, undefined]; ; ) {
    if (stopAt.test(url)) return { url, jar };
    const cookie = [...jar].map((pair) => pair.join('=')).join('; ');
    const answer = await call(url, { body, headers: { cookie, 'content-type': 'application/x-www-form-urlencoded' } });
    for (const line of answer.headers['set-cookie'] ?? []) jar.set(...line.match(/^([^=]+)=([^;]*)/).slice(1));
    const prompt = /name="prompt" value="(\w+)"/.exec(answer.text)?.[1];
    if (!prompt && !answer.headers.location) return { answer, url, jar };
    body = prompt && `prompt=${prompt}&login=${subject}&password=any`;
    url = prompt ? url : new URL(answer.headers.location, url).href;
  }
}

const signedIn = ({ url }, subject) => browse(`${url}/api/auth/oidc/start?next=/api/auth/me`, subject);

test('signs a browser in, once, and only the one that started', async () => {
  const { server } = await site();
  expect((await signedIn(server, 'id-1')).answer.json.user.name).toBe('ada');
  expect((await signedIn(server, 'id-2')).answer.json.error.message).toMatch(/No user here is "id-2"/);

  const { url, jar } = await browse(`${server.url}/api/auth/oidc/start?next=//127.0.0.1:1/`, 'id-1', {
    stopAt: /callback\?/,
  });
  const headers = { cookie: `auth_flow=${jar.get('auth_flow')}` };
  const another = await browse(`${server.url}/api/auth/oidc/start`, 'id-1', { stopAt: /callback\?/ });
  expect((await call(url)).status).toBe(401);
  expect((await call(url, { headers: { cookie: `auth_flow=${another.jar.get('auth_flow')}` } })).status).toBe(401);
  expect((await call(url, { headers })).headers.location).toBe('/');
  expect((await call(url, { headers })).status).toBe(401);
  expect(server.log.join()).not.toContain(new URL(url).searchParams.get('code'));
  expect(server.log.join()).not.toContain('shh-secret');
});

test("creates users if told to, and never gives away someone else's name", async () => {
  const { server } = await site({ createUsers: true });
  await server.registry.users.create({ name: 'root', admin: true, password: 'of-the-registry' });
  expect((await signedIn(server, 'id-bob')).answer.json.user).toMatchObject({
    name: 'bob',
    auid: 'id-bob',
    admin: false,
  });
  for (const subject of ['root', 'id-root', 'ada', 'id-robot'])
    expect((await signedIn(server, subject)).answer.status).toBe(401);
});

test('posts the secret if told to, and names that setting when the issuer refuses the client', async () => {
  const outcome = async (settings) =>
    (await signedIn((await site(settings, { takesOnlyPost: true })).server, 'id-1')).answer.json;
  const refused = {
    reason: 'unavailable',
    message: expect.stringMatching(/refuses this client.*tokenEndpointAuthMethod/),
  };
  const tokenEndpointAuthMethod = 'client_secret_post';
  expect((await outcome({ tokenEndpointAuthMethod })).user.name).toBe('ada');
  expect((await outcome({})).error).toEqual(refused);
  expect((await outcome({ tokenEndpointAuthMethod, clientSecret: 'wrong' })).error).toEqual(refused);
});

test('takes an email address as the name only if it is verified', async () => {
  const { server } = await site({ userClaim: 'email' });
  await server.registry.users.update('ada', { auid: 'id-1@lab.test' });
  await server.registry.users.update('robot', { auid: 'id-2@lab.test' });
  expect((await signedIn(server, 'id-1')).answer.json.user.name).toBe('ada');
  expect((await signedIn(server, 'id-2')).answer.json.error.message).toMatch(/not verified/);
});

async function loginFromTerminal(server) {
  const home = tempFolder();
  const { child, done } = start(home, process.execPath, [BIN, 'login', '--sso', '--server', server.url, '--json'], {
    XDG_CONFIG_HOME: home,
  });
  return { link: /http\S+/.exec((await once(child.stderr, 'data'))[0])[0], done };
}

test('a failed sign-in ends the command that waits for it, and the browser gets the reason', async () => {
  const { server } = await site();
  const { link, done } = await loginFromTerminal(server);
  const { url, jar } = await browse(link, 'id-2', { stopAt: /callback\?/ });
  const answer = await call(url, { headers: { accept: 'text/html', cookie: `auth_flow=${jar.get('auth_flow')}` } });
  expect((await call(answer.headers.location)).headers.location).toBe(`${server.url}/#/sign-in?failed=true`);
  expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining('The single sign-on failed.') });
  const cookie = answer.headers['set-cookie'].find((line) => line.startsWith('auth_failure=')).split(';')[0];
  const { json } = await call(`${server.url}/api/auth/me`, { headers: { cookie } });
  expect(json.singleSignOnFailure).toMatch(/No user here is "id-2"/);

  const crooked = await call(link.replace(/port=\d+/, 'port=1@example.org'), { headers: { accept: 'text/html' } });
  expect(crooked.headers.location).toBe('/#/sign-in?failed=true');
});

test('signs the command line in through a browser', async () => {
  const { server } = await site();
  const { link, done } = await loginFromTerminal(server);
  const { url } = await browse(link, 'id-1', { stopAt: /\/\?code=/ });
  const code = new URL(url).searchParams.get('code');
  expect((await call(`${server.url}/api/auth/login`, { body: { code, verifier: 'another' } })).status).toBe(401);
  expect((await call(url)).text).toMatch(/go back to the terminal/);
  expect((await done).json.user).toBe('ada');
});

test("takes the issuer's bearer tokens, and no others", async () => {
  const { server, issuer, privateKey } = await site();
  const granted = async (resource) => {
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const body = `grant_type=client_credentials&resource=${resource}`;
    return (await call(`${issuer}/token`, { auth: 'robot:beep', headers, body })).json.access_token;
  };
  const token = await granted(AUDIENCE);
  expect((await call(`${server.url}/api/namespaces`, { token, body: { name: 'lab' } })).json.owner_user).toBe('robot');
  const exchange = (user) => call(`${server.url}/auth/auth?method=token&username=${user}`, { method: 'POST', token });
  expect([(await exchange('robot')).status, (await exchange('ada')).status]).toEqual([200, 401]);
  const { expires } = (await call(`${server.url}/api/auth/login`, { body: { token } })).json;
  expect(expires).toBeLessThanOrEqual(Date.now() / 1000 + 600);

  const claims = { iss: issuer, aud: AUDIENCE, sub: 'id-1', exp: Math.floor(Date.now() / 1000) + 60 };
  const signed = (changes, key = privateKey, alg = 'RS256') =>
    new SignJWT({ ...claims, ...changes }).setProtectedHeader({ alg, kid: 'one' }).sign(key);
  const me = (shown) => call(`${server.url}/api/auth/me`, { token: shown });
  expect((await me(await signed({}))).json.user.name).toBe('ada');
  for (const [shown, message] of [
    [await granted('urn:another'), /"aud"/],
    [await signed({ exp: claims.exp - 600 }), /expired/],
    [await signed({ exp: undefined }), /"exp"/],
    [await signed({ iss: `${issuer}/other` }), /"iss"/],
    [await signed({}, (await generateKeyPair('RS256')).privateKey), /not valid/],
    [await signed({}, Buffer.from('shh-secret'), 'HS256'), /not valid/],
    [new UnsecuredJWT(claims).encode(), /not valid/],
  ]) {
    expect((await me(shown)).json.error).toEqual({
      reason: 'unauthenticated',
      message: expect.stringMatching(message),
    });
  }
});

test('serves while the issuer is down, and says so to whoever needs it', async () => {
  const { server, listener } = await site();
  listener.close();
  expect((await call(`${server.url}/api/auth/oidc/start`)).json.error.reason).toBe('unavailable');
  expect((await call(`${server.url}/api/namespaces`)).status).toBe(200);
});
