import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recordOf } from './event.ts';
import { currentFlows, merged } from './record.ts';

const datasets = (names) => [...names].map((name) => ({ namespace: 'db', name }));

/** `START 1 ab>c` is an event of the run 1, which reads a and b and writes c. `JOB` is a JobEvent. */
function event(text, eventTime, job = {}) {
  const [eventType, runId, flow = '>'] = text.split(' ');
  const [inputs, outputs] = flow.split('>').map(datasets);
  const run = eventType === 'JOB' ? {} : { eventType, run: { runId } };
  return { eventTime, ...run, job: { namespace: 'etl', name: 'load', ...job }, inputs, outputs };
}

const stored = (events) => events.map(recordOf).reduce(merged, recordOf(events[0]));

function lineageOf(record) {
  const side = (key) => [...new Set(currentFlows(record).flatMap((flow) => flow[key]))].sort().join('');
  return `${side('inputs')}>${side('outputs')}`.replaceAll('db:', '');
}

test.each([
  ['inputs at the start meet outputs at the end', 'START 1 a>, COMPLETE 1 >z', 'a>z'],
  ['a newer run drops a table', 'START 1 ab>, COMPLETE 1 >z, START 2 a>, COMPLETE 2 >z', 'a>z'],
  ['a run that has not ended only adds', 'COMPLETE 1 ab>z, START 2 c>', 'abc>z'],
  ['failed and aborted runs only add', 'COMPLETE 1 ab>z, FAIL 2 a>z, ABORT 3 c>z', 'abc>z'],
  ['a completed run replaces a failed one', 'FAIL 1 b>z, START 2 a>z, COMPLETE 2', 'a>z'],
  [
    'a run that names nothing replaces nothing',
    'COMPLETE 0 b>z, START 1 a>, COMPLETE 1 >z, START 2, COMPLETE 2',
    'a>z',
  ],
  ['overlapping runs keep their inputs', 'START 1 a>, START 2 a>, COMPLETE 1 >z', 'a>z'],
  ['a JobEvent replaces runs', 'COMPLETE 1 a>z, JOB - b>y', 'b>y'],
  ['a run replaces a JobEvent', 'JOB - b>y, COMPLETE 1 a>z', 'a>z'],
  ['an empty JobEvent retires the job', 'COMPLETE 1 a>z, JOB - >, COMPLETE 2', '>'],
])('%s', (_, history, expected) => {
  const events = history.split(', ').map((text, time) => event(text, time));
  expect([lineageOf(stored(events)), lineageOf(stored(events.toReversed()))]).toEqual([expected, expected]);
});

test('the new start of a stream replaces its earlier run', () => {
  const stream = { facets: { jobType: { processingType: 'STREAMING' } } };
  const events = ['START 1 a>z', 'ABORT 1 a>z', 'START 2 b>z', 'RUNNING 2 b>z'].map((text, i) =>
    event(text, i, stream),
  );
  expect(lineageOf(stored(events))).toBe('b>z');
});

test('any order and repetition of events gives the same record, also once old ones are dropped', () => {
  const type = fc.constantFrom('START', 'START', 'COMPLETE', 'COMPLETE', 'COMPLETE', 'RUNNING', 'FAIL', 'OTHER');
  const names = fc.subarray([...'abcdef']).map((some) => some.join(''));
  const text = fc.tuple(fc.oneof({ arbitrary: type, weight: 150 }, fc.constant('JOB')), fc.nat(150), names, names);
  const one = fc
    .tuple(text, fc.nat(200))
    .map(([[kind, run, from, to], at]) => event(`${kind} ${run} ${from}>${to}`, at));
  const histories = fc.array(one, { minLength: 1, maxLength: 500, size: 'max' }).chain((events) => {
    const twice = [...events, ...events];
    return fc.tuple(fc.constant(events), fc.shuffledSubarray(twice, { minLength: twice.length }));
  });
  let dropping = 0;
  fc.assert(
    fc.property(histories, ([events, shuffled]) => {
      const record = stored(events);
      if (record.completions.length === 20 && record.statements.length < events.length / 2) dropping++;
      expect(stored(shuffled)).toEqual(record);
    }),
    { seed: Number(process.env.SEED ?? 5), numRuns: 25 },
  );
  expect(dropping).toBeGreaterThan(3);
});

test('a record stops growing, though every run writes another partition', () => {
  const run = (i) => {
    const outputs = [{ namespace: 'file', name: `/lake/t/batch=${i}` }];
    return [event(`START ${i} a>`, 2 * i), { ...event(`COMPLETE ${i}`, 2 * i + 1), outputs }];
  };
  const after = (runs) => stored(Array.from({ length: runs }, (_, i) => run(10_000 + i)).flat());
  expect(JSON.stringify(after(1000)).length).toBe(JSON.stringify(after(150)).length);
  expect(lineageOf(after(150))).toBe('a>/lake/t/batch=10149');
});
