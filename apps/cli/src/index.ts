export type { Cadastre } from './library/methods.ts';
export { openCadastre } from './library/open.ts';
export * from './library/parts.ts';
