import { once } from 'node:events';
import { createServer } from 'node:http';
import { sharedBrowser, soon } from '@cadastre/testing/browser';
import { fillLab } from '@cadastre/testing/lab';
import { button, editorText, holdBack, query, retype, saveAs, signIn } from '@cadastre/testing/registry-pages';
import { startServer } from '@cadastre/testing/server';
import Provider from 'oidc-provider';
import { expect, onTestFinished, test } from 'vitest';

const open = sharedBrowser();

/** A server whose issuer signs in `visitor.subject` without asking, or refuses if there is none. */
async function site(requireSignIn) {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${listener.address().port}`;
  const oidc = { issuer, clientId: 'cadastre', clientSecret: 'shh' };
  const server = await startServer({ config: { server: { oidc, requireSignIn } } });
  await fillLab(server.registry);
  await server.registry.users.update('ada', { auid: 'id-1' });
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'cadastre', client_secret: 'shh', redirect_uris: [`${server.url}/api/auth/oidc/callback`] }],
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    ttl: { AccessToken: 600, IdToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    // Its own sign-in pages load fonts from another host.
    features: { devInteractions: { enabled: false } },
  });
  const visitor = { subject: 'id-1' };
  listener.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return provider.callback()(request, response);
    const { subject: accountId } = visitor;
    if (!accountId) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: 'cadastre' });
    grant.addOIDCScope('openid profile email');
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  return { server, listener, visitor, page: await open('http://127.0.0.1:') };
}

const useSingleSignOn = (page) => page.getByRole('link', { name: 'Use single sign-on' }).click();
const failure = (page, reason) =>
  page.getByRole('alert').filter({ hasText: 'Single sign-on failed.' }).getByText(reason).waitFor();

test('where reading needs a sign-in, single sign-on leads back to the page that was asked for', async () => {
  const { page, server } = await site(true);
  await page.goto(`${server.url}/#/dataset?did=lab:runs`);
  await useSingleSignOn(page);
  await page.getByText('Raw runs').waitFor();
  await button(page, 'Sign out').click();
  await page.getByText('This server is for its users only.').waitFor();
  expect(await page.getByText('Raw runs').count()).toBe(0);
});

test('a failed single sign-on gives the sign-in page with the reason, and the next try leads back', async () => {
  const { page, server, visitor } = await site(false);
  await page.goto(`${server.url}/#/query`);
  await retype(page, 'files limit 3');
  await page.getByRole('link', { name: 'Sign in' }).click();
  visitor.subject = undefined;
  await useSingleSignOn(page);
  await failure(page, 'did not confirm this sign-in (access_denied)');
  visitor.subject = '<b>stranger</b>';
  await useSingleSignOn(page);
  await failure(page, 'No user here is "<b>stranger</b>"');
  await page.context().clearCookies();
  visitor.subject = 'id-1';
  await useSingleSignOn(page);
  await button(page, 'Sign out').waitFor();
  await soon(() => editorText(page)).toBe('files limit 3');
});

test('an issuer that is down is named, and a link cannot choose the reason', async () => {
  const { page, server, listener } = await site(true);
  listener.close();
  const forged = `${Buffer.from('"CALL_US"').toString('base64url')}.signature`;
  await page.context().addCookies([{ name: 'auth_failure', value: forged, url: `${server.url}/api/auth/me` }]);
  for (const [link, reason] of [
    ['#/sign-in?failed=CALL_US', 'takes cookies'],
    ['api/auth/oidc/start?CALL_US=1', 'The link is not valid.'],
    ['api/auth/oidc/callback?error=CALL_US&error_description=CALL_US', 'not started in this browser'],
    ['api/auth/oidc/start', 'cannot be used'],
  ]) {
    await page.goto(`${server.url}/${link}`);
    await failure(page, reason);
    expect(await page.locator('body').innerText()).not.toContain('CALL_US');
  }
});

test('the sidebar drops a user whose session has ended, at the next page or refusal', async () => {
  const { page, server } = await site(false);
  const signInLink = page.getByRole('banner').getByRole('link', { name: 'Sign in' });
  await page.goto(`${server.url}/#/${query('files')}`);
  await signInLink.click();
  await signIn(page, 'ada');
  await button(page, 'Sign out').waitFor();
  const release = await holdBack(page, '**/api/named-queries');
  const dialog = await saveAs(page, 'Save query', 'lab', 'all');
  await page.context().request.post(`${server.url}/api/auth/logout`);
  release();
  await dialog.getByText("Only a namespace's owners").waitFor();
  await page.keyboard.press('Escape');
  await signInLink.click();

  await signIn(page, 'ada');
  await button(page, 'Sign out').waitFor();
  await page.context().clearCookies();
  await page.getByRole('link', { name: 'Categories' }).click();
  await signInLink.waitFor();
});
