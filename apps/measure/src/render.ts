import type { Measurement } from '@cadastre/advisor/measure';
import { markdownText } from '@cadastre/output/markdown';
import { terminalText } from '@cadastre/output/terminal';
import { csvOf } from './csv-report.ts';
import { pageOf } from './html/page.ts';
import { reportOf } from './report.ts';

const RENDERERS = {
  table: (measurement: Measurement) => terminalText(reportOf(measurement)),
  markdown: (measurement: Measurement) => markdownText(reportOf(measurement)),
  csv: csvOf,
  html: pageOf,
  json: (measurement: Measurement) => `${JSON.stringify(measurement, null, 2)}\n`,
};

export function render(measurement: Measurement, format: keyof typeof RENDERERS): string {
  return RENDERERS[format](measurement);
}
