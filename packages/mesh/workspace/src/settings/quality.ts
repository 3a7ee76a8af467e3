import { z } from 'zod';

export const DEFAULT_ENTITIES = 'entities';

const text = z.string().min(1);

/** The keys of `cadastre.yaml` for contracts and checks. */
export const qualitySettings = {
  entities: z.array(text).default([DEFAULT_ENTITIES]),
  /** Systems outside the workspace that lineage may name. */
  external: z.array(text).default([]),
  webhook: z
    .union(
      [text, z.strictObject({ url: text }).transform(({ url }) => url)],
      'Give a URL, as in webhook: https://example.com/hook.',
    )
    .refine((url) => /^(https?:\/\/\S+|\$\{\w+\}\S*)$/i.test(url), 'Give an http(s) URL, or a variable that holds one.')
    .optional(),
};
