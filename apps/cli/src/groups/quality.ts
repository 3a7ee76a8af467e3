import type { Command } from 'commander';
import { acceptDrop } from '../commands/accept-drop.ts';
import { check } from '../commands/check.ts';
import { contract } from '../commands/contract.ts';
import { entity } from '../commands/entity.ts';
import { validate } from '../commands/validate.ts';

export const qualityCommands: readonly Command[] = [entity, validate, check, acceptDrop, contract];
