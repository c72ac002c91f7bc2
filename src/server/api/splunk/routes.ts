/** The routes of Splunk's REST API that logidx has, and `/metrics`. */

import type { FastifyInstance } from 'fastify';
import manifest from '../../../../package.json' with { type: 'json' };
import { thisMachine } from '../../../fields/computed-fields.js';
import { HttpError } from '../../http-error.js';
import { MAX_LOGIN_BYTES } from '../../limits.js';
import { collect } from '../../protocols/hec/collect.js';
import { callerOf } from '../../request-reply.js';
import type { Services } from '../../services.js';
import { type AddRoute, searchRoutesUnder } from './call.js';
import { addCollection } from './collection.js';
import { APPS, CURRENT_CONTEXT, USERS } from './identity.js';
import { INDEXES } from './indexes.js';
import { JobList } from './job-list.js';
import { JobRouter } from './job-router.js';
import { addJobRoutes, createJob } from './job-routes.js';
import { Params } from './params.js';
import { sendParse } from './parser.js';
import { type Entry, SPLUNK_VERSION, sendFeed, sendValue } from './replies.js';
import { dispatchParams, SAVED_SEARCHES } from './saved-searches.js';

const COLLECTIONS = [INDEXES, SAVED_SEARCHES, APPS, CURRENT_CONTEXT, USERS];

export function addRestApi(app: FastifyInstance, services: Services): void {
  const { authenticator, metrics } = services;
  const jobs = new JobRouter(new JobList(services.deletions, services.peers?.self), services);
  metrics.gauge('jobs', 'Search jobs that are kept.', () => jobs.local.size);
  app.addHook('onClose', async () => jobs.local.close());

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
    for (const collection of COLLECTIONS) addCollection(app, prefix, collection, services);
    const under = (path: string): AddRoute => searchRoutesUnder(app, prefix + path, services);
    under(`/${SAVED_SEARCHES.path}`)(['POST'], '/:name/dispatch', (call) => {
      const { name } = call.reply.request.params as { name: string };
      return createJob({ ...call, params: dispatchParams(name, call) }, jobs);
    });
    for (const search of ['/search', '/search/v2']) {
      under(search)(['GET', 'POST'], '/parser', sendParse);
      addJobRoutes(under(`${search}/jobs`), jobs);
    }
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
