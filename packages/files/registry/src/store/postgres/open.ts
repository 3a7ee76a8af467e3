import { openPostgres } from '@cadastre/database/postgres';
import { Store } from '../store.ts';
import { layout } from './layout.ts';
import { spelling } from './spelling.ts';

export async function openStore(address: string): Promise<Store> {
  return Store.open(await openPostgres(address, 'cadastre_registry'), { ...layout, ...spelling });
}
