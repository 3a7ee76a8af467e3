import { grouped } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import type { KeyLayout } from '@cadastre/views/schemas/measure';
import type { ReactNode } from 'react';
import { Badge, TableName } from '../components/badges.tsx';
import { Choice } from '../components/controls.tsx';
import { Section } from '../components/page.tsx';
import { Notices } from '../components/states.tsx';
import { Table } from '../components/table.tsx';
import { whole } from '../format.ts';
import { changed, go } from '../router.ts';
import { choiceText, costOf, type PricedArrangement, type PricingTerms } from './pricing.ts';

export function Keys({
  arrangements,
  terms,
}: {
  readonly arrangements: readonly PricedArrangement[];
  readonly terms: PricingTerms;
}): ReactNode {
  const rows = arrangements.flatMap(({ name, deciders, notAdvised }) =>
    notAdvised ? [] : deciders.map((decider) => ({ ...decider, arrangement: name })),
  );
  const leftOut = arrangements.flatMap(({ name, notAdvised }) =>
    notAdvised ? `No other keys were tried for ${name}. ${notAdvised}` : [],
  );
  if (rows.length === 0) return <Notices texts={leftOut} />;
  type Row = (typeof rows)[number];
  const choose = (layoutOf: (row: Row) => KeyLayout): void => {
    const key = rows.flatMap((row) =>
      layoutOf(row) === row.present ? [] : choiceText(row.arrangement, row, layoutOf(row)),
    );
    go(changed({ key }));
  };
  const nameOf = ({ name, label }: Row): string => label ?? (name === 'all' ? 'every store' : name);
  const picker = (row: Row): ReactNode => {
    const layouts = [row.present, ...row.others];
    return (
      <Choice
        bare
        label={`Key of ${nameOf(row)} in ${row.arrangement}`}
        value={String(layouts.indexOf(row.chosen))}
        options={layouts.map(({ key }, i) => [String(i), `${keyText(key)}${i ? '' : ' (present)'}`])}
        onChange={(i) => choose((other) => (other === row ? (layouts[Number(i)] ?? row.present) : other.chosen))}
      />
    );
  };
  const actions = (
    <>
      <button type="button" onClick={() => choose(({ advised }) => advised)}>
        Try the advised keys
      </button>
      <button
        type="button"
        aria-disabled={rows.every(({ chosen, present }) => chosen === present)}
        onClick={() => choose(({ present }) => present)}
      >
        Reset
      </button>
    </>
  );
  return (
    <div className="stacking middle">
      <Section title="Keys" note="Try another key. Nothing is rewritten." actions={actions}>
        <Notices texts={leftOut} />
        <Table
          label="Keys"
          rows={rows}
          columns={[
            { head: 'Arrangement', kind: 'breakable', cell: ({ arrangement }) => <strong>{arrangement}</strong> },
            {
              head: 'Store',
              kind: 'breakable',
              cell: (row) => (
                <>
                  {nameOf(row)}{' '}
                  {row.asset && (
                    <small>
                      <TableName name={row.asset} />
                    </small>
                  )}
                </>
              ),
            },
            { head: 'Key', cell: picker },
            { head: 'Files', kind: 'number', cell: ({ chosen }) => grouped(chosen.files) },
            { head: 'Cost', kind: 'number', cell: ({ chosen }) => <strong>{whole(costOf(chosen, terms))}</strong> },
            {
              head: 'Advised key',
              cell: ({ advised, chosen }) => (
                <>
                  <code>{keyText(advised.key)}</code> {advised === chosen && <Badge tone="good">chosen</Badge>}
                </>
              ),
            },
            { head: 'Advised cost', kind: 'number', cell: ({ advised }) => whole(costOf(advised, terms)) },
          ]}
        />
      </Section>
    </div>
  );
}
