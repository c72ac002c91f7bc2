/** The part of Splunk's REST API that logs in and searches, and the metrics. */

import type { FastifyInstance, FastifyReply } from 'fastify';
import manifest from '../../../package.json' with { type: 'json' };
import { thisMachine } from '../../events/computed-fields.js';
import { callerOf } from '../exchange.js';
import { collect } from '../hec/collect.js';
import { HecRefusal } from '../hec/status.js';
import { MAX_LOGIN_BYTES } from '../limits.js';
import { faultText, Refusal, statusOf } from '../refusal.js';
import type { Services } from '../services.js';
import { JobList } from './job-list.js';
import { addJobRoutes } from './job-routes.js';
import { Params } from './params.js';

/** The version of Splunk whose API this is. Clients choose their paths by it. */
const SPLUNK_VERSION = '9.4.0';

export function addRestApi(app: FastifyInstance, services: Services): void {
  const { gate, metrics } = services;
  const jobs = new JobList();
  metrics.gauge('jobs', 'Search jobs that are kept.', () => jobs.size);
  app.addHook('onClose', async () => jobs.close());

  app.get('/metrics', async (request, reply) => {
    callerOf(request, services);
    return reply.type(metrics.registry.contentType).send(await metrics.registry.metrics());
  });

  for (const prefix of ['/services', '/servicesNS/:owner/:app']) {
    app.post(`${prefix}/auth/login`, async (request) => {
      const caller = gate.withToken((await Params.of(request, services, MAX_LOGIN_BYTES)).text('password') ?? '');
      if (!caller) throw new Refusal(401, 'Login failed');
      return { sessionKey: gate.logIn(caller) };
    });
    app.get(`${prefix}/server/info`, async (request) => {
      callerOf(request, services);
      const content = {
        version: SPLUNK_VERSION,
        serverName: thisMachine(),
        product_type: 'logidx',
        logidx_version: manifest.version,
      };
      return {
        generator: { version: SPLUNK_VERSION },
        entry: [{ name: 'server-info', content, acl: {}, links: {} }],
        messages: [],
      };
    });
    app.post(`${prefix}/receivers/simple`, async (request) => ({
      bytes: await collect(request, callerOf(request, services, 'ingest'), true, services),
    }));
    for (const version of ['', '/v2']) addJobRoutes(app, `${prefix}/search${version}/jobs`, jobs, services);
  }
}

export function sendFailure(reply: FastifyReply, error: unknown): FastifyReply {
  const status = statusOf(error);
  const text = error instanceof HecRefusal && error.detail ? `${error.message}. ${error.detail}` : faultText(error);
  const type = status !== 401 ? 'FATAL' : text === 'Unauthorized' ? 'ERROR' : 'WARN';
  return reply.code(status).send({ messages: [{ type, text }] });
}
