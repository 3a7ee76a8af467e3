import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { BlobServiceClient, StorageSharedKeyCredential } from '@azure/storage-blob';
import { condaProgram, eventually, freePorts, npmProgram } from './services.ts';

export const AZURE_ACCOUNT = 'cadastre';
export const AZURE_KEY = btoa('a key for tests on loopback');

export interface Azurite {
  readonly client: BlobServiceClient;
  readonly port: number;
  stop(): Promise<void>;
}

/** Starts Azurite's Blob service on loopback, in memory and with telemetry off. It needs a newer Node than Cadastre does. */
export async function startAzurite(): Promise<Azurite> {
  const node = await condaProgram('node', 'nodejs=22');
  const program = await npmProgram('azurite', '3.37.0', 'dist/src/blob/main.js');
  const [port = 0] = await freePorts(1);
  const flags = ['--blobHost', '127.0.0.1', '--blobPort', String(port), '--inMemoryPersistence', '--silent'];
  const child = spawn(node, [program, ...flags, '--disableTelemetry', '--skipApiVersionCheck'], {
    cwd: tmpdir(),
    env: { ...process.env, AZURITE_ACCOUNTS: `${AZURE_ACCOUNT}:${AZURE_KEY}` },
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  const stop = async (): Promise<void> => {
    child.kill('SIGKILL');
    await exited;
  };
  const client = new BlobServiceClient(
    `http://127.0.0.1:${port}/${AZURE_ACCOUNT}`,
    new StorageSharedKeyCredential(AZURE_ACCOUNT, AZURE_KEY),
    { retryOptions: { maxTries: 1 } },
  );
  try {
    await eventually(() => client.getProperties());
    return { client, port, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
