#!/usr/bin/env node
import { existsSync } from 'node:fs';

if (existsSync(new URL('../dist/cli.js', import.meta.url))) await import('../dist/cli.js');
else {
  console.error('Cadastre is not built yet. Run "npm run build" in its checkout.');
  process.exitCode = 2;
}
