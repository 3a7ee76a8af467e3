import { InputError } from '@cadastre/core/errors';

/** Iceberg cannot express a table exactly. The message has the cause and the fix, and its caller adds the table's name. */
export class InexpressibleError extends InputError {}

export const USE_SQL = 'Query it with "cadastre sql"';
export const REWRITE = 'Write it anew with "cadastre repartition"';

/** A whole message as the cause of a refusal. */
export const asCause = (message: string): string => message.replace(/^Column/, 'column').replace(/\.$/, '');
