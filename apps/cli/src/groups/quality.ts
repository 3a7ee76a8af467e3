import type { Command } from 'commander';

export const qualityCommands: readonly Command[] = [];
