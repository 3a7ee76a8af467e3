import type { Contract, Deprecation } from './contract.ts';
import { deprecationOf, deprecationText } from './deprecation.ts';

/** What readers of an asset should know of its deprecations and waivers, a sentence each. `deprecated` is the whole asset's. */
export function noticesOf(
  name: string,
  contract: Contract | null,
  deprecated: Deprecation | null,
  now: Date,
): string[] {
  const { fields = [], deprecatedVersions = {}, waiver } = contract ?? {};
  const deprecations = [
    [name, deprecated ?? deprecationOf(contract ?? {})] as const,
    ...Object.entries(deprecatedVersions).map(([major, one]) => [`Version ${major}`, one] as const),
    ...fields.map((field) => [`The column ${field.name}`, deprecationOf(field)] as const),
  ];
  return [
    ...deprecations.flatMap(([what, one]) => (one ? `${what} ${deprecationText(one, now)}` : [])),
    ...(waiver ? [`By a waiver, it may be less restricted than its inputs: ${waiver}`] : []),
    ...fields.flatMap((field) =>
      field.waiver ? `By a waiver, the column ${field.name} is not personal: ${field.waiver}` : [],
    ),
  ].map((text) => text.replace(/\.?$/, '.'));
}
