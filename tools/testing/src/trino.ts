import { type ChildProcess, spawn } from 'node:child_process';
import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { documented } from './documented.ts';
import { mustRun } from './index.ts';
import { condaProgram, eventually, freePorts } from './services.ts';

export interface TrinoCluster {
  /** Takes any user name, with no password. */
  readonly url: string;
  /** Takes `user` with `password`, behind the certificate in the file `ca`. */
  readonly secure: { readonly url: string; readonly ca: string; readonly user: string; readonly password: string };
  /** Where its catalog `cadastre` looks for a server, which a test starts. */
  readonly catalogPort: number;
  stop(): Promise<void>;
}

function writeProperties(file: string, properties: Record<string, string | number | boolean>): void {
  mkdirSync(dirname(file), { recursive: true });
  const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
  writeFileSync(file, lines.join(''));
}

/** Makes a certificate for loopback and a file with one password, and gives the coordinator's settings for them. */
async function secured(keytool: string, folder: string, port: number, { user, password, ca }: TrinoCluster['secure']) {
  const store = ['-keystore', join(folder, 'keys.p12'), '-storepass', 'testing', '-alias', 'trino'];
  await mustRun(folder, keytool, [
    '-genkeypair',
    ...store,
    '-keyalg',
    'RSA',
    '-dname',
    'CN=test',
    '-ext',
    'san=ip:127.0.0.1',
  ]);
  await mustRun(folder, keytool, ['-exportcert', ...store, '-rfc', '-file', ca]);
  const salt = randomBytes(8);
  const hash = pbkdf2Sync(password, salt, 1000, 20, 'sha1').toString('hex');
  writeFileSync(join(folder, 'passwords'), `${user}:1000:${salt.toString('hex')}:${hash}\n`);
  writeProperties(join(folder, 'coordinator/etc/password-authenticator.properties'), {
    'password-authenticator.name': 'file',
    'file.password-file': join(folder, 'passwords'),
  });
  return {
    'http-server.https.enabled': true,
    'http-server.https.port': port,
    'http-server.https.keystore.path': join(folder, 'keys.p12'),
    'http-server.https.keystore.key': 'testing',
    'http-server.authentication.type': 'PASSWORD',
    'http-server.authentication.allow-insecure-over-http': true,
  };
}

/** Starts conda-forge's Trino on loopback: a coordinator that scans nothing, one worker, and Hive, Iceberg and Delta on file metastores. Delta is written only to S3, so its catalog needs the environment of a server. */
export async function startTrino({
  forSpeed = false,
  s3,
}: {
  forSpeed?: boolean;
  s3?: Record<string, string>;
} = {}): Promise<TrinoCluster> {
  const prefix = resolve(await condaProgram('trino-server', 'trino-server=434'), '../..');
  const home = join(prefix, 'opt/trino-server');
  const folder = mkdtempSync(join(tmpdir(), 'cadastre-trino-'));
  const [port = 0, workerPort = 0, securePort = 0, catalogPort = 0] = await freePorts(4);
  const url = `http://127.0.0.1:${port}`;
  const secure = {
    url: `https://127.0.0.1:${securePort}`,
    ca: join(folder, 'ca.pem'),
    user: 'ada',
    password: 'pa:ss word',
  };
  mkdirSync(join(folder, 'plugin'));
  for (const plugin of ['hive', 'iceberg', 'delta-lake', 'password-authenticators'])
    symlinkSync(join(home, 'plugin', plugin), join(folder, 'plugin', plugin));

  const nodes: { child: ChildProcess; exited: Promise<unknown> }[] = [];
  const launch = (name: string, settings: Record<string, string | number | boolean>): void => {
    const cwd = join(folder, name);
    writeProperties(join(cwd, 'etc/config.properties'), {
      'node.environment': 'test',
      'node.id': name,
      'node.bind-ip': '127.0.0.1',
      'node.internal-address': '127.0.0.1',
      'discovery.uri': url,
      'plugin.dir': join(folder, 'plugin'),
      'internal-communication.shared-secret': folder,
      'http-server.log.enabled': false,
      ...settings,
    });
    for (const [catalog, zone] of Object.entries({ hive: 'UTC', tokyo: 'Asia/Tokyo' })) {
      writeProperties(join(cwd, `etc/catalog/${catalog}.properties`), {
        'connector.name': 'hive',
        'hive.metastore': 'file',
        'hive.metastore.catalog.dir': `file://${folder}/metastore-${catalog}`,
        'hive.security': 'allow-all',
        'hive.allow-register-partition-procedure': true,
        'hive.parquet.time-zone': zone,
      });
    }
    const metastore = (catalog: string) => ({ 'hive.metastore.catalog.dir': `file://${folder}/metastore-${catalog}` });
    writeProperties(join(cwd, 'etc/catalog/iceberg.properties'), {
      'connector.name': 'iceberg',
      'iceberg.catalog.type': 'TESTING_FILE_METASTORE',
      ...metastore('iceberg'),
    });
    const [catalog = ''] = documented('properties', `http://127.0.0.1:${catalogPort}`);
    writeFileSync(join(cwd, 'etc/catalog/cadastre.properties'), catalog);
    if (s3) {
      writeProperties(join(cwd, 'etc/catalog/delta.properties'), {
        'connector.name': 'delta_lake',
        'hive.metastore': 'file',
        'delta.enable-non-concurrent-writes': true,
        'hive.s3.endpoint': String(s3.AWS_ENDPOINT_URL),
        'hive.s3.path-style-access': true,
        'hive.s3.aws-access-key': String(s3.AWS_ACCESS_KEY_ID),
        'hive.s3.aws-secret-key': String(s3.AWS_SECRET_ACCESS_KEY),
        ...metastore('delta'),
      });
    }
    const java = [
      '-Xmx1G',
      '-XX:+UseG1GC',
      // Java's quick compiler alone starts sooner, and scans more slowly.
      ...(forSpeed ? [] : ['-XX:TieredStopAtLevel=1']),
      '-Djdk.attach.allowAttachSelf=true',
      '-Duser.timezone=UTC',
      '-Dfile.encoding=UTF-8',
    ];
    const main = ['-Dconfig=etc/config.properties', '-cp', join(home, 'lib/*'), 'io.trino.server.TrinoServer'];
    const log = openSync(join(folder, `${name}.log`), 'w');
    const env = { PATH: process.env.PATH, LC_ALL: 'C.UTF-8', AWS_EC2_METADATA_DISABLED: 'true' };
    const child = spawn(join(prefix, 'bin/java'), [...java, ...main], { cwd, env, stdio: ['ignore', log, log] });
    nodes.push({ child, exited: once(child, 'exit') });
  };
  const stop = async (): Promise<void> => {
    for (const { child } of nodes) child.kill('SIGKILL');
    await Promise.all(nodes.map(({ exited }) => exited));
    rmSync(folder, { recursive: true, force: true });
  };

  try {
    launch('coordinator', {
      coordinator: true,
      'node-scheduler.include-coordinator': false,
      'http-server.http.port': port,
      ...(await secured(join(prefix, 'bin/keytool'), folder, securePort, secure)),
    });
    launch('worker', { coordinator: false, 'http-server.http.port': workerPort });
    const hasEnded = (): boolean => nodes.some(({ child }) => child.exitCode !== null);
    await eventually(async () => {
      for (const one of hasEnded() ? [] : [port, workerPort]) {
        const { starting } = (await (await fetch(`http://127.0.0.1:${one}/v1/info`)).json()) as { starting: boolean };
        if (starting !== false) throw new Error('Trino is still starting');
      }
    }, 400);
    if (hasEnded()) {
      const logs = ['coordinator', 'worker'].map((name) =>
        readFileSync(join(folder, `${name}.log`), 'utf8').slice(-3000),
      );
      throw new Error(`Trino did not start:\n${logs.join('\n')}`);
    }
    return { url, secure, catalogPort, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
