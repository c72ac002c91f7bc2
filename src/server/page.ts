/** Serves the search page. Its files hold no data, so they need no token: the page sends that with each API call. */

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { FastifyInstance } from 'fastify';
import { builtFile } from '../base/package.js';
import { BASE_POLICY } from '../wire/report.js';

const FILES = [
  ['/', 'index.html', 'text/html'],
  ['/page/page.js', 'page.js', 'text/javascript'],
  ['/page/style.css', 'style.css', 'text/css'],
  ['/page/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

const OWN_FILES = ['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`);

const HEADERS = {
  'content-security-policy': [...BASE_POLICY, ...OWN_FILES, "frame-ancestors 'none'"].join('; '),
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'permissions-policy': 'camera=(), microphone=(), geolocation=()',
  // A browser checks its copy each time, so that it never runs an old page against a new server.
  'cache-control': 'no-cache',
};

export function addPage(app: FastifyInstance): void {
  for (const [path, name, type] of FILES) {
    const body = readFileSync(builtFile(`page/${name}`));
    const etag = `"${createHash('sha256').update(body).digest('base64url')}"`;
    app.get(path, (request, reply) => {
      reply.headers({ ...HEADERS, etag });
      if (request.headers['if-none-match']?.includes(etag)) return reply.code(304).send();
      return reply.type(`${type}; charset=utf-8`).send(body);
    });
  }
}
