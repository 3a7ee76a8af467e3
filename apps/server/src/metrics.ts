import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

/** Labels come from the server's own routes, never from a caller's text, so there are few of them. */
export class Metrics {
  readonly all = new Registry();
  readonly requests = new Histogram({
    name: 'cadastre_http_request_duration_seconds',
    help: 'Time from the start of a request to the end of its reply. Status 499 means that it was cut short.',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [this.all],
  });
  readonly signIns = new Counter({
    name: 'cadastre_sign_ins_total',
    help: 'Attempts to sign in.',
    labelNames: ['method', 'outcome'],
    registers: [this.all],
  });

  constructor(openRequests: () => number) {
    collectDefaultMetrics({ register: this.all, eventLoopMonitoringPrecision: 100 });
    new Gauge({
      name: 'cadastre_http_requests_open',
      help: 'Requests that are being answered.',
      registers: [this.all],
      collect(): void {
        this.set(openRequests());
      },
    });
  }
}
