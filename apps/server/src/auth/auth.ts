import { randomBytes } from 'node:crypto';
import type { Registry } from '@cadastre/registry/api';
import type { ServerSettings } from '@cadastre/workspace/settings/server';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Metrics } from '../monitoring.ts';
import { Tls } from '../tls.ts';
import { SignInLimiter } from './attempts.ts';
import { Issuer } from './issuer.ts';
import { LdapDirectory } from './ldap.ts';
import { Tokens } from './tokens.ts';

/** What is needed to tell who is calling, and to sign someone in. */
export interface Auth {
  /** With every right. Routes use `registryFor`. */
  readonly registry: Registry;
  readonly settings: ServerSettings;
  readonly metrics: Metrics;
  readonly tokens: Tokens;
  readonly attempts: SignInLimiter;
  readonly tls?: Tls;
  readonly directory?: LdapDirectory;
  readonly issuer?: Issuer;
  /** The token of the command line in the server's own workspace. It is made anew at each start. */
  readonly operatorSecret: string;
}

export async function openAuth(
  workspace: Workspace,
  registry: Registry,
  settings: ServerSettings,
  metrics: Metrics,
): Promise<Auth> {
  return {
    registry,
    settings,
    metrics,
    tls: settings.tls && new Tls(workspace, settings.tls),
    directory: settings.ldap && new LdapDirectory(workspace, settings.ldap),
    issuer: settings.oidc && new Issuer(workspace, registry, settings.oidc),
    attempts: new SignInLimiter(registry.shared, settings.limits),
    tokens: await Tokens.open(registry, settings.tokenHours),
    operatorSecret: randomBytes(32).toString('base64url'),
  };
}
