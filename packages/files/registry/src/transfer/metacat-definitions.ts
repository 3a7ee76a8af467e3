import { isDictionary, isList, type Json, type Metadata } from '@cadastre/core/json';
import { schemas } from '../checks/inputs.ts';
import type { DEFINITIONS } from './metacat-tables.ts';

export type Warn = (message: string) => void;

const isDigest = (hash: Json): hash is string => typeof hash === 'string' && /^[0-9a-f]{32}$/i.test(hash);

function userOf({ auth_info, ...user }: Metadata, warn: Warn): Metadata {
  const { password, x509, ldap } = auth_info as Metadata;
  const hashes = Object.entries(isDictionary(password) ? password : password ? { password: null } : {});
  const digest = hashes.filter(([realm, hash]) => realm && isDigest(hash));
  if (digest.length < hashes.length) warn(`The user ${user.name} has a password in an unknown form. Set it again.`);
  if (ldap)
    warn(`The user ${user.name} has an LDAP name of their own, which is left out. Check that server.ldap finds them.`);
  return {
    ...user,
    dns: isList(x509) ? x509.filter((dn) => dn && typeof dn === 'string') : [],
    credentials: digest.length ? { digest: Object.fromEntries(digest) } : {},
  };
}

/** MetaCat stores any JSON as rules. Each field that the registry would refuse is left out. */
function rulesOf(stored: Json | undefined, owner: string, warn: Warn): Metadata {
  if (!isDictionary(stored)) {
    if (stored && !(isList(stored) && stored.length === 0))
      warn(`The rules of ${owner} are not an object, and are left out.`);
    return {};
  }
  const rules = Object.entries(stored).flatMap(([key, fields]) => {
    const fits = (rule: unknown): boolean => schemas.rules.safeParse({ [key]: rule }).success;
    if (!isDictionary(fields) || !fits({})) {
      warn(`The rule for "${key}" in ${owner} cannot be used, and is left out.`);
      return [];
    }
    let rule: Metadata = {};
    for (const [field, value] of Object.entries(fields).filter(([, value]) => value !== null)) {
      if (fits({ ...rule, [field]: value })) rule = { ...rule, [field]: value };
      else warn(`The rule for "${key}" in ${owner} has a "${field}" that cannot be used, and is left out.`);
    }
    return [[key, rule]];
  });
  return Object.fromEntries(rules);
}

/** A row of one of MetaCat's smaller tables, as the export format has it. */
export function definitionOf(type: keyof typeof DEFINITIONS, row: Metadata, warn: Warn): Metadata {
  if (type === 'user') return { type, ...userOf(row, warn) };
  if (type === 'category')
    return { type, ...row, definitions: rulesOf(row.definitions, `the category ${row.path}`, warn) };
  if (type !== 'dataset') return { type, ...row };
  const owner = `the dataset ${row.namespace}:${row.name}`;
  return { type, ...row, file_meta_requirements: rulesOf(row.file_meta_requirements, owner, warn) };
}
