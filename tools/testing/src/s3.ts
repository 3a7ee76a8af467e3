import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { condaProgram, eventually, freePorts } from './services.ts';

export interface S3Server {
  readonly client: S3Client;
  /** A bucket that is there and takes writes. */
  readonly bucket: string;
  readonly port: number;
  /** The environment in which the AWS SDK talks to this server and to nothing else. */
  readonly env: Record<string, string>;
  put(key: string, body: Uint8Array | string): Promise<unknown>;
  stop(): Promise<void>;
}

/** Starts SeaweedFS on loopback, with telemetry off and one identity that has to sign its requests. Anyone may read a bucket named `public`. */
export async function startS3(): Promise<S3Server> {
  const weed = await condaProgram('weed', 'seaweedfs');
  const folder = mkdtempSync(join(tmpdir(), 'cadastre-s3-'));
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test-secret' };
  const identity = {
    name: 'test',
    credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
    actions: ['Admin', 'Read', 'Write', 'List'],
  };
  const anyone = { name: 'anonymous', actions: ['Read:public', 'List:public'] };
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities: [identity, anyone] }));
  const flags = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`-${part}.port`, `-${part}.port.grpc`]);
  const ports = await freePorts(flags.length);
  const settings = [
    '-ip=127.0.0.1',
    '-ip.bind=127.0.0.1',
    '-master.telemetry=false',
    '-master.volumeSizeLimitMB=64',
    '-volume.max=50',
  ];
  const s3 = ['-s3', '-s3.config=s3.json', '-s3.port.iceberg=0', '-dir=.'];
  const child = spawn(weed, ['server', ...settings, ...s3, ...flags.map((flag, i) => `${flag}=${ports[i]}`)], {
    cwd: folder,
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');

  const [port = 0] = ports;
  const endpoint = `http://127.0.0.1:${port}`;
  const client = new S3Client({ endpoint, region: 'us-east-1', credentials, forcePathStyle: true });
  const bucket = 'lake';
  const server: S3Server = {
    client,
    bucket,
    port,
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ENDPOINT_URL_S3: endpoint,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: join(folder, 'none'),
      AWS_SHARED_CREDENTIALS_FILE: join(folder, 'none'),
      CADASTRE_CACHE_DIR: join(folder, 'cache'),
    },
    // SeaweedFS now and then fails writes that arrive together, while it reopens an internal connection.
    put: (Key, Body) => eventually(() => client.send(new PutObjectCommand({ Bucket: bucket, Key, Body }))),
    async stop() {
      child.kill('SIGKILL');
      await exited;
      client.destroy();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  try {
    await eventually(() => client.send(new CreateBucketCommand({ Bucket: bucket })));
    await server.put('_ready', 'yes');
    return server;
  } catch (error) {
    await server.stop();
    throw error;
  }
}
