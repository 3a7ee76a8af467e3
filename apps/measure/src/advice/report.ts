import type { Advice, Candidate, StoreAdvice } from '@cadastre/advisor/advice/result';
import { count, grouped, shellWord } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import { percent, repartitionCommand } from '@cadastre/cost/layout-text';
import { constantText } from '@cadastre/cost/price';
import type { Block } from '@cadastre/output/document';
import { MOST_STORES, storeText } from '../report.ts';
import { layoutBlocks } from './layouts.ts';
import { handoverBlocks } from './next-steps.ts';
import { proofBlocks } from './proof.ts';
import { remarks } from './remarks.ts';

const keyPhrase = (key: readonly string[]): string => (key.length ? `the key ${keyText(key)}` : 'no key');

function holdsText({ from, to, below, above }: StoreAdvice['holds']): string {
  const [low, high] = [grouped(Math.ceil(from)), grouped(Math.floor(to ?? 0))];
  if (!below && !above) return 'This holds at every file constant.';
  const range = !above ? `from ${low} up` : below ? `from ${low} to ${high}` : `up to ${high}`;
  const cheapest = (key: readonly string[]): string =>
    `${key.length ? keyPhrase(key) : 'the unpartitioned layout'} is cheapest`;
  const others = [below && `below that, ${cheapest(below)}`, above && `above that, ${cheapest(above)}`];
  return `This holds for file constants ${range}; ${others.filter(Boolean).join('; ')}.`;
}

function verdictLines(store: StoreAdvice): string[] {
  const { verdict, key, saving, present, runsToRepay, keysTried } = store;
  if (verdict === 'keep')
    return [`The key in use is already the best of ${grouped(keysTried)} tried.`, holdsText(store.holds)];
  const action =
    verdict === 'compact'
      ? 'The key in use is already best, but write one Parquet file for each value'
      : `Use ${keyPhrase(key)}`;
  return [
    `${action}: it saves ${grouped(saving)} (${percent(saving, present.cost)}) a run. About ${count(runsToRepay ?? 0, 'run')} of the workload would repay the rewrite.`,
    holdsText(store.holds),
  ];
}

/** A store's keys, as the simple model prices them. */
function keyBlocks(store: StoreAdvice): Block[] {
  const { present, candidates, compared } = store;
  const identity = ({ key, files }: Candidate): string => JSON.stringify([key.toSorted(), files]);
  const others = new Map([...candidates, ...compared].map((one) => [identity(one), one]));
  if (store.verdict !== 'compact') others.delete(identity(present));
  return [
    {
      head: ['Key', 'Cost', 'Saving', 'Files', 'Rows in smallest', 'in median'],
      rows: [present, ...others.values()]
        .sort((a, b) => a.cost - b.cost)
        .map((one) => [
          `${one.estimated ? '~ ' : ''}${keyText(one.key)}${one === present ? ' (in use)' : ''}`,
          one.cost,
          one.saving,
          one.files,
          one.smallestFile,
          one.medianFile,
        ]),
    },
    { items: verdictLines(store) },
  ];
}

function nextStep(store: StoreAdvice): Block[] {
  const { asset, verdict, product, engine, present, files } = store;
  if (!asset || verdict === 'keep') return [];
  if (product ?? engine) return handoverBlocks(asset, store);
  const inPlace = verdict === 'compact' && files < present.files;
  return [
    `Next: ${repartitionCommand(asset, store)} --apply`,
    inPlace ? `"cadastre compact ${shellWord(asset)}" merges small Parquet files where they are.` : '',
  ];
}

function storeBlocks(store: StoreAdvice, isAlone: boolean, hasNextStep: boolean): Block[] {
  const { contributions, proof } = store;
  return [
    isAlone ? '' : { heading: storeText(store) },
    ...(contributions ? layoutBlocks(store, contributions) : keyBlocks(store)),
    ...(proof ? proofBlocks(proof) : []),
    ...(hasNextStep ? nextStep(store) : []),
  ];
}

function totals({ stores, cost, presentCost, standard, priceOfStandard, priceOfFreeChoice }: Advice): Block[] {
  const rest = stores.length - MOST_STORES;
  return [
    rest > 0 ? `${count(rest, 'more store')} can be seen with --json.` : '',
    { heading: 'All stores' },
    {
      head: ['Keys', 'Cost'],
      rows: [
        ['as they are', presentCost],
        [`one for all: ${keyText(standard.key)}`, standard.cost],
        ['each its best', cost],
      ],
    },
    {
      items: [
        `The price of a standard is ${grouped(priceOfStandard)}: one key for all, against each store's best.`,
        `The price of free choice is ${grouped(priceOfFreeChoice)}: the keys in use, against that standard.`,
      ],
    },
  ];
}

/** Advice for people to read. */
export function adviceBlocks(advice: Advice, hasNextStep = true): Block[] {
  const { subject, rows, model, workload, stores, notes } = advice;
  const elsewhere = workload.elsewhere
    ? ` Left out for reading only other tables: ${grouped(workload.elsewhere)}.`
    : '';
  return [
    { heading: `Advice for ${subject}` },
    {
      items: [
        `${count(rows, 'row')}; ${count(workload.priced, 'query', 'queries')} a run, from ${workload.source}.${elsewhere}`,
        `Cost = cells + c × files, by the ${model} model. ${constantText(advice)}`,
      ],
    },
    ...stores.slice(0, MOST_STORES).flatMap((store) => storeBlocks(store, stores.length === 1, hasNextStep)),
    advice.constantBasis === 'assumed' && stores.some(({ proof }) => proof)
      ? 'Predictions follow the times only as far as the constant fits this machine. "cadastre calibrate" measures it.'
      : '',
    ...(stores.length > 1 ? totals(advice) : []),
    ...remarks('Not priced', workload.unpriced),
    ...remarks('Priced as reading every file', workload.unpruned),
    ...(notes.length ? [{ heading: 'Limits of this search' }, { items: notes }] : []),
  ];
}
