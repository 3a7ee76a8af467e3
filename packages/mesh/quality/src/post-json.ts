import { InputError, messageOf } from '@cadastre/core/errors';

/** In each of these, `${NAME}` is filled in from the environment, so that a secret need not be committed. */
export interface Destination {
  readonly url: string;
  /** Gives the path to post to, from the URL's own. */
  readonly pathOf?: (path: string) => string;
  /** Sent as a bearer token. */
  readonly token?: string;
}

function filled(setting: string): string {
  return setting.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const value = process.env[name];
    if (!value) throw new InputError(`the variable ${name} is not set`);
    return value;
  });
}

function authorizationOf({ username, password }: URL, token: string | undefined): string | undefined {
  if (token === undefined)
    return username
      ? `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`
      : undefined;
  const bearer = filled(token).trim();
  // fetch would quote the token in its own refusal.
  if (/[^ -~]/.test(bearer)) throw new InputError('its key has a character that cannot be sent');
  return `Bearer ${bearer}`;
}

/** Makes one POST, and follows no redirect. It gives the reason if that was not taken, and never the URL or the token. */
export async function postJson(to: Destination, body: string, seconds: number): Promise<string | undefined> {
  try {
    const address = filled(to.url);
    if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return 'it is not an http(s) URL';
    const url = new URL(address);
    const authorization = authorizationOf(url, to.token);
    // fetch refuses a URL with a password in it.
    url.username = url.password = '';
    url.pathname = to.pathOf?.(url.pathname) ?? url.pathname;
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(authorization && { authorization }) },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(seconds * 1000),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `it answered ${response.status}`;
  } catch (error) {
    const { name, cause } = error as Error;
    return name === 'TimeoutError' ? `it did not answer in ${seconds} seconds` : messageOf(cause ?? error);
  }
}
