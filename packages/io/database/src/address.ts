import { InputError } from '@cadastre/core/errors';

/** The address without its password or options. Throws if it is not one of PostgreSQL. */
export function shownAddress(address: string): string {
  if (!/^postgres(ql)?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new InputError(
      'Give an address as postgres://user:password@host:5432/database, with special characters in the password as %xx.',
    );
  }
  const { protocol, username, host, pathname } = new URL(address);
  return `${protocol}//${username && `${username}@`}${host}${pathname}`;
}
