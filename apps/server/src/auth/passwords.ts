import { messageOf } from '@cadastre/core/errors';
import type { Registry } from '@cadastre/registry/api';
import { RegistryError } from '@cadastre/registry/errors';
import type { NewUser } from '@cadastre/registry/inputs';
import type { FastifyRequest } from 'fastify';
import { HttpError } from '../errors.ts';
import type { Services } from '../services.ts';

export const wrongPassword = (headers?: Record<string, string>): HttpError =>
  new HttpError('unauthenticated', 'The name or password is wrong.', headers);

/** Adds someone whom a directory or an issuer vouches for. Tells whether the name was valid and free. */
export async function enrol(registry: Registry, user: NewUser): Promise<boolean> {
  return registry.users.create(user).then(
    () => true,
    (error) => (error instanceof RegistryError ? false : Promise.reject(error)),
  );
}

async function isRight(request: FastifyRequest, name: string, password: string, services: Services): Promise<boolean> {
  const { registry, directory, settings } = services;
  if (!password || !name || /[\p{Cc}\p{Cs}]/u.test(name)) return false;
  if (await registry.identities.checkPassword(name, password)) return true;
  // Whoever has a password here is not the directory's user of the same name, who may be someone else.
  if (!directory || (await registry.identities.credentials(name))?.password) return false;
  const isAccepted = await directory.accepts(name, password).catch((error) => {
    request.log.error({ reason: messageOf(error) }, 'the LDAP directory does not answer');
    throw new HttpError('unavailable', "The LDAP directory does not answer. The server's log says why.");
  });
  if (!isAccepted) return false;
  if (await registry.identities.user(name)) return true;
  // A directory ignores case, and one person must not become many users.
  if (settings.ldap?.createUsers && name === name.toLowerCase() && (await enrol(registry, { name }))) return true;
  throw new HttpError(
    'unauthenticated',
    `The password is right, but there is no user "${name}" here. An admin can add one.`,
  );
}

/** Checks the registry's password for a user, or else the directory's. */
export async function passwordUser(
  request: FastifyRequest,
  services: Services,
  user: string,
  password: string,
): Promise<{ user: string }> {
  if (await services.attempts.check(request.ip, user, () => isRight(request, user, password, services)))
    return { user };
  throw wrongPassword();
}
