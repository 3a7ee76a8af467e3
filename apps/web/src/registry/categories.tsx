import { grouped } from '@cadastre/core/text';
import type { Category } from '@cadastre/registry/model';
import type { ReactNode } from 'react';
import { Badge } from '../components/badges.tsx';
import { Facts, Page } from '../components/page.tsx';
import { Loaded } from '../components/states.tsx';
import type { Column } from '../components/table.tsx';
import { useGet } from '../data/registry.ts';
import { href, useParam } from '../router.ts';
import { createdText, describing, List, ownerOf, RuleTable } from './parts.tsx';

const titleOf = (path: string): string => (path === '.' ? 'The root' : path);

const COLUMNS: Column<Category>[] = [
  {
    head: 'Category',
    cell: ({ path, restricted }) => (
      <>
        <a href={href('category', { path })}>{titleOf(path)}</a> {restricted && <Badge>restricted</Badge>}
      </>
    ),
  },
  { head: 'Owner', cell: ownerOf },
  describing,
  { head: 'Keys', kind: 'number', cell: ({ definitions }) => grouped(Object.keys(definitions).length) },
];

export function CategoriesPage(): ReactNode {
  return (
    <Page title="Categories" lead="Rules for the metadata keys that begin with a category's name.">
      <div className="card stacking">
        <List path="categories" label="Categories" columns={COLUMNS}>
          Make one with <code>cadastre category create</code>.
        </List>
      </div>
    </Page>
  );
}

export function CategoryPage(): ReactNode {
  const path = useParam('path') ?? '.';
  const query = useGet<Category>('category', { path });
  return (
    <Page title={titleOf(path)} above={<a href={href('categories')}>Categories</a>} lead={query.data?.description}>
      <Loaded query={query}>
        {(category) => (
          <>
            <div className="card">
              <Facts
                facts={{
                  Owner: ownerOf(category),
                  'Other keys': category.restricted ? 'refused' : 'allowed',
                  Created: createdText(category),
                }}
              />
            </div>
            <div className="stacking">
              <RuleTable title="Definitions" rules={category.definitions} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
