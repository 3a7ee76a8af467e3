import { randomUUID } from 'node:crypto';
import { CadastreError } from '@cadastre/core/errors';
import { postJson } from '@cadastre/quality/post-json';
import { type EventType, type Report, runEvent } from './events.ts';
import type { Receiver } from './receiver.ts';

const EVENT_SECONDS = 3;
const TOTAL_SECONDS = 30;
const ENDPOINT = 'api/v1/lineage';

/** Sends one event of a job's run. */
export type Run = (type: EventType, report?: Report) => Promise<void>;

/** An error's own message may quote a row, so only its kind goes out. */
export function failureText(command: string, error: unknown): string {
  return `cadastre ${command} ended with exit code ${error instanceof CadastreError ? error.exitCode : 70}. Its output has the cause.`;
}

/** Sends the events of one command, in order. The first that is not taken is the last, and gives one warning. */
export class Emitter {
  private isStopped = false;
  private waited = 0;

  constructor(
    private readonly receiver: Receiver,
    private readonly warn: (message: string) => void,
  ) {}

  async start(name: string): Promise<Run> {
    const [job, runId] = [{ namespace: this.receiver.namespace ?? 'cadastre', name }, randomUUID()];
    const run: Run = (type, report = {}) => this.send(runEvent(type, job, runId, report));
    await run('START');
    return run;
  }

  /** For the events that follow work which is done. Whatever keeps them from being made does not fail that work. */
  async finish(report: () => Promise<void>): Promise<void> {
    try {
      if (!this.isStopped) await report();
    } catch (error) {
      if (!(error instanceof CadastreError)) throw error;
      this.stop(error.message.replace(/\.$/, ''));
    }
  }

  private async send(event: object): Promise<void> {
    if (this.waited > TOTAL_SECONDS * 1000) this.stop(`it has taken over ${TOTAL_SECONDS} seconds in all`);
    if (this.isStopped) return;
    const { url, apiKey: token, endpoint } = this.receiver;
    const pathOf = (path: string): string =>
      endpoint === undefined && /\/lineage\/?$/.test(path)
        ? path
        : `${path}/${endpoint ?? ENDPOINT}`.replace(/\/+/g, '/');
    const began = performance.now();
    const reason = await postJson({ url, token, pathOf }, JSON.stringify(event), EVENT_SECONDS);
    this.waited += performance.now() - began;
    if (reason) this.stop(reason);
  }

  private stop(reason: string): void {
    if (!this.isStopped) this.warn(`The OpenLineage receiver was not told all of this run: ${reason}.`);
    this.isStopped = true;
  }
}
