import type { FastifyRequest } from 'fastify';

/** What the browser says of the page that made a request. Other clients say nothing. */
export function siteOf({ headers, host }: FastifyRequest, publicUrl?: string): 'ours' | 'other' | 'unsaid' {
  const { origin, 'sec-fetch-site': site } = headers;
  if (site) return site === 'same-origin' ? 'ours' : 'other';
  if (!origin) return 'unsaid';
  if (publicUrl && origin === new URL(publicUrl).origin) return 'ours';
  return URL.canParse(origin) && new URL(origin).host === host ? 'ours' : 'other';
}

/**
 * Whether a cookie or certificate, which a browser sends unasked, gives a request its user's rights. No GET under
 * `/api` writes. Some of MetaCat's do, and a mere link makes a GET, so a browser's GET has no rights there.
 */
export function carriesRights(request: FastifyRequest, by: 'cookie' | 'certificate', publicUrl?: string): boolean {
  const isGet = request.method === 'GET' || request.method === 'HEAD';
  if (isGet && request.routeOptions.url?.startsWith('/api/')) return true;
  const site = siteOf(request, publicUrl);
  return site === 'unsaid' ? by === 'certificate' : site === 'ours' && !isGet;
}
