import { LOOKS, sharedBrowser, tour } from '@cadastre/testing/browser';
import { described, entity, field } from '@cadastre/testing/entities';
import { startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

const open = sharedBrowser();

/** For each table, its columns that refer to the `id` of a table. */
const REFERENCES = {
  employees: { manager_id: 'employees', mentor_id: 'employees', department_id: 'departments' },
  departments: { head_id: 'employees', site_id: 'sites' },
  business_trips_and_their_expenses: { from_id: 'sites', to_id: 'sites', via_id: 'sites', traveller_id: 'employees' },
  sites: {},
};

/** Runs in the page: each line's column, and the boxes that its two ends touch. */
function drawnLinks(svg) {
  const boxes = [...svg.querySelectorAll('.node')].map((node) => ({
    name: node.querySelector('title').textContent,
    edges: node.querySelector('rect').getBoundingClientRect(),
  }));
  return [...svg.querySelectorAll('.edge')].map((edge) => {
    const path = edge.querySelector('path');
    const ends = [0, path.getTotalLength()].map((length) => {
      const { x, y } = path.getPointAtLength(length).matrixTransform(path.getScreenCTM());
      const gap = ({ left, right, top, bottom }) => Math.max(left - x, x - right, top - y, y - bottom);
      return boxes.find(({ edges }) => Math.abs(gap(edges)) < 3)?.name;
    });
    return [edge.textContent.split(' ')[0], ...ends].join(' ');
  });
}

test('a reference to the same table is a loop, and mutual and parallel references each join their own tables', async () => {
  const tables = Object.entries(REFERENCES).map(([name, references]) => {
    const columns = ['id', ...Object.keys(references)];
    const relationships = Object.entries(references).map(([source_column, target_table]) => ({
      source_column,
      target_table,
      target_column: 'id',
      relationship_type: 'many-to-one',
    }));
    const fields = columns.map((column) => field(column, 'BIGINT'));
    return {
      file: [`${name}/a.csv`, `${columns}\n${columns.map(() => 1)}\n`],
      contract: entity(name, fields, { relationships }),
      links: Object.entries(references).map(([column, target]) => `${column} ${name} ${target}`),
    };
  });
  const lake = await described(
    Object.fromEntries(tables.map(({ file }) => file)),
    ...tables.map(({ contract }) => contract),
  );
  const base = `${(await startServer({ root: lake.workspace.root })).url}/`;
  for (const [name, look] of Object.entries(LOOKS)) {
    const page = await open(base, look);
    expect(await tour(page, base, `loops-${name}`, { relationships: 'From the catalog as of 20' })).toEqual([]);
    const drawn = await page.locator('.diagram svg').evaluate(drawnLinks);
    expect(drawn.sort()).toEqual(tables.flatMap(({ links }) => links).sort());
    const links = page.getByRole('region', { name: 'Links, table' });
    expect(await links.evaluate((table) => table.scrollWidth - table.clientWidth)).toBe(0);
  }
});
