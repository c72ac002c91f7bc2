/** The routes of Splunk's REST API that logidx has (login, server info, raw events, search jobs), and `/metrics`. */

import type { FastifyInstance } from 'fastify';
import manifest from '../../../../package.json' with { type: 'json' };
import { thisMachine } from '../../../fields/computed-fields.js';
import { HttpError } from '../../http-error.js';
import { MAX_LOGIN_BYTES } from '../../limits.js';
import { collect } from '../../protocols/hec/collect.js';
import { callerOf } from '../../request-reply.js';
import type { Services } from '../../services.js';
import { JobList } from './job-list.js';
import { addJobRoutes } from './job-routes.js';
import { Params } from './params.js';
import { type Entry, SPLUNK_VERSION, sendFeed, sendValue } from './replies.js';

export function addRestApi(app: FastifyInstance, services: Services): void {
  const { authenticator, metrics } = services;
  const jobs = new JobList(services.deletions);
  metrics.gauge('jobs', 'Search jobs that are kept.', () => jobs.size);
  app.addHook('onClose', async () => jobs.close());

  app.get('/metrics', async (request, reply) => {
    callerOf(request, services);
    return reply.type(metrics.registry.contentType).send(await metrics.registry.metrics());
  });

  for (const prefix of ['/services', '/servicesNS/:owner/:app']) {
    app.post(`${prefix}/auth/login`, async (request, reply) => {
      const caller = authenticator.withToken(
        (await Params.of(request, services, MAX_LOGIN_BYTES)).text('password') ?? '',
      );
      if (!caller) throw new HttpError(401, 'Login failed');
      return sendValue(reply, 'sessionKey', authenticator.logIn(caller));
    });
    app.get(`${prefix}/server/info`, async (request, reply) => {
      callerOf(request, services);
      return sendFeed(reply, 'server-info', [serverInfo()], { total: 1, perPage: 1, offset: 0 });
    });
    app.post(`${prefix}/receivers/simple`, async (request, reply) =>
      sendValue(reply, 'bytes', await collect(request, callerOf(request, services, 'ingest'), true, services)),
    );
    for (const version of ['', '/v2']) addJobRoutes(app, `${prefix}/search${version}/jobs`, jobs, services);
  }
}

function serverInfo(): Entry {
  return {
    name: 'server-info',
    author: 'system',
    links: { alternate: '/services/server/info/server-info' },
    acl: { owner: 'system', app: '', sharing: 'system' },
    content: {
      version: SPLUNK_VERSION,
      serverName: thisMachine(),
      product_type: 'logidx',
      logidx_version: manifest.version,
    },
  };
}
