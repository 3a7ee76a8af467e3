import { grouped } from '@cadastre/core/text';
import type { FastifyRequest } from 'fastify';
import { HttpError } from './errors.ts';

interface Open {
  controller?: AbortController;
  timer?: NodeJS.Timeout;
}

const stopping = (): HttpError => new HttpError('unavailable', 'The server is stopping. Try again.');
const GONE = new HttpError('unavailable', 'The client went away.');

/** The requests that are being answered, and the signals that stop their work. */
export class OpenRequests {
  private readonly open = new Map<FastifyRequest, Open>();
  private isStopped = false;

  constructor(private readonly querySeconds: number) {}

  get size(): number {
    return this.open.size;
  }

  begin(request: FastifyRequest): void {
    this.open.set(request, {});
  }

  end(request: FastifyRequest, wasAnswered: boolean): void {
    const { controller, timer } = this.open.get(request) ?? {};
    this.open.delete(request);
    clearTimeout(timer);
    if (!wasAnswered) controller?.abort(GONE);
  }

  /** The time runs from the first call. */
  signalOf(request: FastifyRequest): AbortSignal {
    const state = this.open.get(request);
    if (!state) return AbortSignal.abort(GONE);
    if (this.isStopped) return AbortSignal.abort(stopping());
    if (state.controller) return state.controller.signal;
    state.controller = new AbortController();
    if (!request.routeOptions.config.untimed) {
      state.timer = setTimeout(() => state.controller?.abort(this.timeout()), this.querySeconds * 1000);
    }
    return state.controller.signal;
  }

  stopAll(): void {
    this.isStopped = true;
    for (const { controller } of this.open.values()) controller?.abort(stopping());
  }

  private timeout(): HttpError {
    const limit = this.querySeconds < 1 ? this.querySeconds : grouped(this.querySeconds);
    return new HttpError('timeout', `This took over ${limit} s. Ask for less, or raise server.limits.querySeconds.`);
  }
}
