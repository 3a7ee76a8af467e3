// One script holds all of the registry's pages. A static site leaves it out, by this file's name.
export { QueryPage } from './query/query.tsx';
export { CategoriesPage, CategoryPage } from './registry/categories.tsx';
export { DatasetPage, DatasetsPage } from './registry/datasets.tsx';
export { FilePage } from './registry/file.tsx';
export { NamedQueriesPage } from './registry/named-queries.tsx';
export { NamespacePage, NamespacesPage } from './registry/namespaces.tsx';
