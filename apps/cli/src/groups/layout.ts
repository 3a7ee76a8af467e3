import type { Command } from 'commander';
import { measure } from '../commands/measure.ts';

export const layoutCommands: readonly Command[] = [measure];
