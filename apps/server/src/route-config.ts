import type { FastifyContextConfig, FastifyInstance, FastifyRequest } from 'fastify';

declare module 'fastify' {
  interface FastifyContextConfig {
    /**
     * Who may call. Without it, only those who have signed in.
     * - `read`: anyone, unless `requireSignIn` is set.
     * - `open`: anyone. It is for signing in.
     * - `static`: anyone, and nobody is identified or limited. It is for health, and for files that hold no data.
     */
    access?: 'read' | 'open' | 'static';
    /** What its body holds, if that can be over 64 kB. */
    body?: 'query' | 'record' | 'list' | 'batch';
    /** Its body may be compressed. The limit then holds for both sizes. */
    gzip?: boolean;
    /** The dataset that it writes to. The right to do so is checked before a large body is read. */
    dataset?(request: FastifyRequest): string | undefined;
    /** It may scan the registry or stream a result, and so counts among the caller's open queries. */
    query?: boolean;
    /** A token that is not good counts as none. */
    ignoresBadToken?: boolean;
    /** The limit on a query's time does not hold. */
    untimed?: boolean;
  }
}

export const READ = { access: 'read' } as const;
export const SCAN = { access: 'read', query: true } as const;
export const OPEN = { access: 'open' } as const;
export const STATIC = { access: 'static' } as const;

/** Gives a config to the routes that are added to a scope after this, such as a plugin's, where they have none. */
export function configureRoutes(scope: FastifyInstance, config: FastifyContextConfig): void {
  scope.addHook('onRoute', (route) => {
    route.config = { ...config, ...route.config };
  });
}
