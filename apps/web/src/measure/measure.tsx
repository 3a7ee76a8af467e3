import { sum } from '@cadastre/core/collections';
import { count, grouped } from '@cadastre/core/text';
import { breakEvens } from '@cadastre/cost/compare';
import { priceOf, totalWork } from '@cadastre/cost/price';
import { axisEnd, constantLabel } from '@cadastre/views/cost-chart';
import type { Layouts } from '@cadastre/views/schemas/measure';
import { type ReactNode, useEffect, useState } from 'react';
import { Badge } from '../components/badges.tsx';
import { Choice } from '../components/controls.tsx';
import { Facts, Page, Section } from '../components/page.tsx';
import { Empty, Loaded, Notices } from '../components/states.tsx';
import { Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { reasonOf } from '../data/http.ts';
import { SITE_WRITTEN } from '../data/source.ts';
import { moment, whole } from '../format.ts';
import { changed, go, usePlace } from '../router.ts';
import { ConstantSlider } from './constant-slider.tsx';
import { CostChart, Swatch } from './cost-chart.tsx';
import { Keys } from './keys.tsx';
import { type PricedArrangement, priceArrangements } from './pricing.ts';

const MOST_CONSTANT = 1e12;
/** Browsers limit how often a page may change its URL, so it follows the slider only after a pause. */
const DEBOUNCE_MS = 150;

function Card({ one, isCheapest }: { readonly one: PricedArrangement; readonly isCheapest: boolean }): ReactNode {
  const { name, place, price, present, advised, deciders, notAdvised } = one;
  const change = price.cost - present.cost;
  return (
    <section className="card arrangement" aria-label={name}>
      <h2>
        <Swatch place={place} /> {name} {isCheapest && <Badge tone="good">cheapest</Badge>}
      </h2>
      <p>
        <output className="figure">{whole(price.cost)}</output>{' '}
        {change !== 0 && (
          <Badge
            tone={change < 0 ? 'good' : 'bad'}
          >{`${change < 0 ? '−' : '+'}${whole(Math.abs(change))} from now`}</Badge>
        )}
        <small>
          {count(price.cells, 'cell')} in {count(price.files, 'file')}
        </small>
      </p>
      <Facts
        facts={{
          'With advised keys': notAdvised ? 'not tried' : whole(advised.cost),
          'Files stored': grouped(sum(deciders, ({ chosen }) => chosen.files)),
          'Deciding parties': grouped(one.decidingParties),
          'Layouts touched by a full scan': grouped(one.layoutsTouched),
          Addresses: grouped(one.addresses),
        }}
      />
    </section>
  );
}

function Board({ layouts }: { readonly layouts: Layouts }): ReactNode {
  const { params } = usePlace();
  const asked = Number(params.get('constant') || Number.NaN);
  const inUrl = asked >= 0 ? Math.min(MOST_CONSTANT, Math.round(asked)) : layouts.fileConstant;
  const [dragged, setDragged] = useState<number>();
  if (dragged === inUrl) setDragged(undefined);
  useEffect(() => {
    if (dragged === undefined) return;
    const timer = setTimeout(() => go(changed({ constant: dragged }), { replace: true }), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [dragged]);
  const constant = dragged ?? inUrl;
  const set = (value: number): void => setDragged(Math.min(MOST_CONSTANT, Math.max(0, Math.round(value) || 0)));

  const mix = layouts.mixes.find(({ name }) => name === params.get('mix')) ?? layouts.mixes[0];
  const terms = { constant, times: mix?.times ?? [] };
  const arrangements = priceArrangements(layouts, params.getAll('key'), terms);
  const crossings = breakEvens(mix?.name ?? '', new Map(arrangements.map(({ name, price }) => [name, price]))).sort(
    (a, b) => a.constant - b.constant,
  );
  const end = Math.max(constant, axisEnd([layouts.fileConstant, ...layouts.sweep], crossings));
  const costs = arrangements.map(({ price }) => price.cost);
  const [least, greatest] = [Math.min(...costs), Math.max(...costs)];
  // Questions that match no file cost nothing, which says nothing about the arrangement.
  const hasCheapest = least < greatest && arrangements.every(({ price }) => price.files > 0);
  const mixes = layouts.mixes.map(({ name }) => name);
  const questions = layouts.questions.map((name, i) => ({ name, i }));
  return (
    <>
      <Notices texts={layouts.warnings} />
      <div className="cards">
        {arrangements.map((one) => (
          <Card key={one.name} one={one} isCheapest={hasCheapest && one.price.cost === least} />
        ))}
      </div>
      <Section
        title="Cost against the file constant"
        note={`The constant is what opening a file costs, in cells. It starts at ${grouped(layouts.fileConstant)} (${layouts.constantBasis}: ${layouts.constantOrigin}).`}
        actions={
          <>
            <Choice label="Mix" value={mix?.name ?? ''} options={mixes} onChange={(mix) => go(changed({ mix }))} />
            <label className="choice">
              <span>Constant</span>
              <input type="number" min={0} value={constant} onChange={({ target }) => set(target.valueAsNumber)} />
            </label>
          </>
        }
      >
        <ConstantSlider constant={constant} onChange={set} />
        <CostChart {...{ arrangements, crossings, constant, end }} />
        <ul className="inset crossings" aria-label="Break-even points">
          {crossings.map(({ between, cheaperBelow, constant: at }) => (
            <li key={between.join()}>
              ◇ Break-even at <strong>{constantLabel(at)}</strong>: {cheaperBelow} is cheaper below it, and{' '}
              {between.find((name) => name !== cheaperBelow)} above.
            </li>
          ))}
          {crossings.length === 0 && (
            <li className="muted">No lines cross: the order is the same at every constant.</li>
          )}
        </ul>
      </Section>
      <Keys arrangements={arrangements} terms={terms} />
      <div className="stacking">
        <Section title="Each question, asked once">
          <Table<(typeof questions)[number]>
            label="Questions"
            rows={questions}
            columns={[
              { head: 'Question', kind: 'wide', cell: ({ name }) => name },
              { head: 'Times in the mix', kind: 'number', cell: ({ i }) => grouped(terms.times[i] ?? 0) },
              ...arrangements.map(({ name, deciders }) => ({
                head: name,
                kind: 'number' as const,
                cell: ({ i }: { i: number }) =>
                  whole(priceOf(totalWork(deciders.flatMap(({ chosen }) => chosen.work[i] ?? [])), constant).cost),
              })),
            ]}
          />
        </Section>
      </div>
    </>
  );
}

export function MeasurePage(): ReactNode {
  const query = useCatalog('measure/layouts', {});
  const rows = query.data ? count(query.data.rows, 'row') : 'rows';
  return (
    <Page
      title="Measure"
      lead={
        <>
          The same {rows}, stored in different ways. Cost is cells read, plus a constant for each file opened.
          {query.isSuccess && (
            <small>
              Measured at {moment(query.data.measuredAt)}.
              {!SITE_WRITTEN && ' A reload measures again if the scenario or its files have changed.'}
            </small>
          )}
        </>
      }
    >
      {reasonOf(query.error) === 'not_found' ? (
        <Empty title="There is no scenario to measure.">
          Write one with rows, arrangements and questions, and name it as <code>scenario</code> in{' '}
          <code>cadastre.yaml</code>.
        </Empty>
      ) : (
        <Loaded query={query} what="Counting the rows under each key">
          {(layouts) => <Board layouts={layouts} />}
        </Loaded>
      )}
    </Page>
  );
}
