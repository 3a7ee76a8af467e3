import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** Without these, Chromium calls its makers at every start. The last leaves it no host but this one. */
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--disable-gpu',
  '--no-first-run',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

function installed(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return (
    process.env.CADASTRE_CHROMIUM ??
    NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync)
  );
}

/** Another test may be installing a package too, so a failure is tried again. */
function install(): string {
  const steps =
    'apt-get -qq update && apt-get -qq -y -o DPkg::Lock::Timeout=600 install --no-install-recommends chromium fonts-liberation';
  let said = '';
  for (let attempt = 0; attempt < 3 && process.getuid?.() === 0; attempt++) {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    said = spawnSync('sh', ['-c', `sleep ${attempt * 15} && ${steps}`], { env, encoding: 'utf8' }).stderr;
    const found = installed();
    if (found) return found;
  }
  throw new Error(`These tests need Chromium. Put it on the PATH, or name it in CADASTRE_CHROMIUM.\n${said}`);
}

/** Chromium from the PATH. As root on Debian it is installed if it is missing. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: installed() ?? install(), args: QUIET });
}
