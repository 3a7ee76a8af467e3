import * as z from 'zod/mini';
import { text, texts } from './parts.ts';

export const DEFAULT_ENTITIES = 'entities';

const urlInObject = z.pipe(
  z.strictObject({ url: text }),
  z.transform(({ url }) => url),
);

const webhook = z
  .union([text, urlInObject], 'Give a URL, as in webhook: https://example.com/hook.')
  .check(
    z.refine(
      (url) => /^(https?:\/\/\S+|\$\{\w+\}\S*)$/i.test(url),
      'Give an http(s) URL, or a variable that holds one.',
    ),
  );

/** The keys of `cadastre.yaml` for contracts and checks. */
export const qualitySettings = {
  entities: texts([DEFAULT_ENTITIES]),
  /** Systems outside the workspace that lineage may name. */
  external: texts(),
  webhook: z.optional(webhook),
};
