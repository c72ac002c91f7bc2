/** Creates the HTTP server, which serves the intake protocols and both search APIs on one port. */

import type { Server } from 'node:http';
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import { LOGIDX_HEADER, LOGIDX_PROTOCOL } from '../wire/hec.js';
import { addSearchHead } from './api/native/routes.js';
import { sendFailure } from './api/splunk/replies.js';
import { addRestApi } from './api/splunk/routes.js';
import { capConnections } from './connections.js';
import { errorText, HttpError, statusOf } from './http-error.js';
import { HEADERS_MILLISECONDS, REQUEST_MILLISECONDS } from './limits.js';
import { HTTP_PROTOCOLS, protocolAt } from './protocols/registry.js';
import { CLIENT_GONE, callerOf } from './request-reply.js';
import type { Services } from './services.js';

const CHECK_MILLISECONDS = 1000;
const KEEP_ALIVE_MILLISECONDS = 60_000;
const MAX_SID_LENGTH = 128;
const NOT_FOUND =
  "Not Found. Of Splunk's API, this server has collector, auth/login, server/info, search/jobs, search/parser, " +
  'saved/searches, data/indexes, apps/local, authentication/current-context and receivers/simple, under /services. ' +
  'It takes logs at /v1/logs and /loki/api/v1/push too. Check the method as well as the path.';

export interface Tls {
  readonly cert: Buffer;
  readonly key: Buffer;
}

export function httpServer(services: Services, tls: Tls | undefined): FastifyInstance {
  const { metrics, stopping, log } = services;
  const socketOptions = {
    headersTimeout: HEADERS_MILLISECONDS,
    connectionsCheckingInterval: CHECK_MILLISECONDS,
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MILLISECONDS,
  };
  const app = fastify({
    ...(tls
      ? { https: { ...tls, ...socketOptions, handshakeTimeout: HEADERS_MILLISECONDS } }
      : { http: socketOptions }),
    requestTimeout: REQUEST_MILLISECONDS,
    // Each API reports a shutdown in its own format.
    return503OnClosing: false,
    frameworkErrors: (_error, _request, reply) => sendNotFound(reply),
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: MAX_SID_LENGTH },
  }) as unknown as FastifyInstance<Server>;
  capConnections(app.server, 'HTTP', log);

  // Each route reads its own body, after authenticating. Clients mislabel bodies, so the content type is ignored.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, done) => done(null));
  app.addHook('onRequest', (request, { raw }, done) => {
    delete request.raw.headers['content-type'];
    raw.setHeader(LOGIDX_HEADER, LOGIDX_PROTOCOL);
    if (stopping.aborted) raw.setHeader('connection', 'close');
    const stopTimer = metrics.requests.startTimer();
    raw.once('close', () =>
      stopTimer({ api: apiOf(request.routeOptions.url), status: raw.headersSent ? raw.statusCode : CLIENT_GONE }),
    );
    done();
  });
  app.addHook('onError', (_request, _reply, error, done) => {
    if (statusOf(error) === 500) log(errorText(error));
    done();
  });
  app.setErrorHandler((error, _request, reply) => sendFailure(reply, error));
  app.setNotFoundHandler(async (request, reply) => {
    if (!protocolAt(request.url)) callerOf(request, services);
    if (isRestCall(request)) throw new HttpError(404, NOT_FOUND);
    return sendNotFound(reply);
  });

  for (const add of [...HTTP_PROTOCOLS.map(({ addRoutes }) => addRoutes), addRestApi, addSearchHead])
    app.register(async (scope) => add(scope, services));
  app.register(async (scope) => (await import('./page.js')).addPage(scope));
  return app;
}

/** Splunk's SDKs expect its own form of error. A POST under `/services` may be a sender's, with a mistyped path. */
function isRestCall({ method, url }: FastifyRequest): boolean {
  return url.startsWith('/servicesNS/') || (url.startsWith('/services/') && method !== 'POST' && !protocolAt(url));
}

/** The reply has both HEC's members and the REST API's. splunk-logging takes a reply with no `code` for a success. */
function sendNotFound(reply: FastifyReply): FastifyReply {
  return reply.code(404).send({
    text: 'The requested URL was not found on this server.',
    code: 404,
    messages: [{ type: 'FATAL', text: NOT_FOUND }],
  });
}

function apiOf(route = ''): string {
  const protocol = protocolAt(route);
  if (protocol) return protocol.name;
  return route.startsWith('/services') ? 'rest' : route.startsWith('/logidx') ? 'search_head' : 'other';
}
