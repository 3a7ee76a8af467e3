import type { Command } from 'commander';
import { advise } from '../commands/advise.ts';
import { calibrate } from '../commands/calibrate.ts';
import { measure } from '../commands/measure.ts';
import { repartition } from '../commands/repartition.ts';

export const layoutCommands: readonly Command[] = [measure, calibrate, advise, repartition];
