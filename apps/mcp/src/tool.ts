import type { AgentCatalog } from '@cadastre/operations/agent/catalog';
import { z } from 'zod';

export interface Limits {
  /** For one call of any tool. */
  readonly seconds: number;
  /** Of SQL and MQL. */
  readonly rows: number;
}

export interface Call {
  readonly catalog: AgentCatalog;
  /** Fires when the client cancels the call, or its time is up. */
  readonly signal: AbortSignal;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  readonly title: string;
  /** All that an agent is told of it. */
  readonly description: string;
  readonly input: Input;
  readonly output: Output;
  run(given: z.output<Input>, call: Call): Promise<z.output<Output>>;
}

export const tool = <I extends z.ZodObject, O extends z.ZodObject>(definition: Tool<I, O>): Tool => definition;

export const word = z.string().min(1).max(1000);

export function limit(usual: number, most: number) {
  return z.int().min(1).max(most).default(Math.min(usual, most)).describe('The most items to give');
}

export const offset = z.int().min(0).default(0).describe("The last result's nextOffset, to go on from there");

export const paged = {
  total: z.number().describe('Of all pages'),
  nextOffset: z.number().nullable().describe('Null on the last page'),
};
