import { parentPort, workerData } from 'node:worker_threads';
import { outlinePackage } from '@cadastre/product/mesh/outline';
import { openCadastre } from './open.ts';
import * as parts from './parts.ts';

for (const folder of workerData as string[])
  parentPort?.postMessage(await outlinePackage(folder, { ...parts, openCadastre }));
