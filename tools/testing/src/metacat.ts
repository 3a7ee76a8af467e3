import { jsonText, parseJson } from '@cadastre/core/json';
import { startServer, type TestServer } from './server.ts';

export interface Answer {
  readonly status: number;
  readonly type: string | null;
  readonly text: string;
  /** A JSON body, or the records of a stream. */
  // biome-ignore lint/suspicious/noExplicitAny: tests look into whatever the server sent
  readonly json: any;
}

export type DataClient = (path: string, body?: unknown) => Promise<Answer>;

/** Calls routes below `/data` as MetaCat's client does. A string is sent as it is. */
export function dataClient(url: string, token?: string): DataClient {
  return async (path, body) => {
    const response = await fetch(`${url}/data/${path}`, {
      headers: {
        ...(token && { 'x-authentication-token': token }),
        ...(body !== undefined && { 'content-type': 'text/json' }),
      },
      ...(body !== undefined && { method: 'POST', body: typeof body === 'string' ? body : jsonText(body) }),
    });
    const [type, text] = [response.headers.get('content-type'), await response.text()];
    return {
      status: response.status,
      type,
      text,
      get json() {
        if (type !== 'application/json-seq') return parseJson(text);
        return text
          .split('\n')
          .slice(0, -1)
          .map((line) => parseJson(line.startsWith('\x1e') ? line.slice(1) : ''));
      },
    };
  };
}

type Caller = 'anonymous' | 'stranger' | 'member' | 'owner' | 'admin';

/**
 * A server on which `owner` owns the namespace `lab`, and a role with `member` in it owns `team`. Each namespace has
 * the dataset `all` with the files `a` and `b`, whose ids are like `lab-a`, and the dataset `empty`.
 */
export async function startLab(config?: object): Promise<TestServer & Record<Caller, DataClient>> {
  const server = await startServer({ config });
  const { users, roles, namespaces, datasets, files } = server.registry;
  const signedIn = async (name: string): Promise<DataClient> => {
    await users.create({ name, admin: name === 'admin' });
    return dataClient(server.url, await server.tokenFor(name));
  };
  const callers = {
    anonymous: dataClient(server.url),
    stranger: await signedIn('stranger'),
    member: await signedIn('member'),
    owner: await signedIn('owner'),
    admin: await signedIn('admin'),
  };
  await roles.create({ name: 'crew', members: ['member'] });
  await namespaces.create({ name: 'lab', owner_user: 'owner' });
  await namespaces.create({ name: 'team', owner_role: 'crew' });
  for (const namespace of ['lab', 'team']) {
    for (const name of ['all', 'empty']) await datasets.create({ namespace, name });
    const records = ['a', 'b'].map((name, i) => ({
      fid: `${namespace}-${name}`,
      name,
      size: 10,
      metadata: { 'core.run': 9 + i },
    }));
    await files.declare(records, { namespace, dataset: `${namespace}:all` });
  }
  return { ...server, ...callers };
}
