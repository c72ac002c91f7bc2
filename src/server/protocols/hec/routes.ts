/**
 * The routes of Splunk's HTTP Event Collector (HEC).
 *
 * Invariant: a reply that reports an event as accepted is sent only once that event is durable. So `/ack` can answer
 * true for every acknowledgement id that has been issued.
 */

import type { FastifyInstance, FastifyRequest } from 'fastify';
import * as v from 'valibot';
import { CHANNEL_HEADER, COLLECTOR } from '../../../wire/hec.js';
import { type Caller, secretIn } from '../../auth/authenticator.js';
import { may } from '../../auth/grant.js';
import { statusOf } from '../../http-error.js';
import { queryOf } from '../../request-reply.js';
import type { Services } from '../../services.js';
import { collect } from './collect.js';
import { HecError, hecFailure, hecReply } from './status.js';

const EVENT_PATHS = ['', '/event', '/event/1.0'];
const RAW_PATHS = ['/raw', '/raw/1.0'];
const GUID = /^\{?[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}\}?$/i;
const MAX_ACK_BYTES = 1024 * 1024;
const ACKS = v.pipe(v.string(), v.parseJson(), v.object({ acks: v.array(v.pipe(v.number(), v.integer())) }));

export function addCollector(app: FastifyInstance, services: Services): void {
  const { intake, bodies, stopping, ackIds } = services;

  app.setErrorHandler((error, _request, reply) => reply.code(statusOf(error)).send(hecFailure(error)));

  for (const path of ['/health', '/health/1.0']) {
    app.get(COLLECTOR + path, async () => {
      if (stopping.aborted || intake.unhealthyReason)
        throw new HecError(stopping.aborted ? 'shuttingDown' : 'unhealthy');
      return hecReply('healthy');
    });
  }

  for (const path of [...EVENT_PATHS, ...RAW_PATHS]) {
    // Docker's log driver sends OPTIONS, with no token, before it will start a container.
    app.options(COLLECTOR + path, (_request, reply) => reply.header('allow', 'POST, OPTIONS').send());
    app.post(COLLECTOR + path, async (request) => {
      const caller = authenticate(request, services);
      const channel = channelOf(request, caller);
      if (stopping.aborted) throw new HecError('shuttingDown');
      if (channel !== undefined) await ackIds.prepare?.();
      await collect(request, caller, RAW_PATHS.includes(path), services);
      if (channel === undefined) return hecReply('success');
      return { ...hecReply('success'), ackId: await ackIds.issue(channel) };
    });
  }

  app.post(`${COLLECTOR}/ack`, async (request) => {
    const channel = channelOf(request, authenticate(request, services));
    if (channel === undefined) throw new HecError('channelMissing');
    const parsed = v.safeParse(ACKS, await bodies.with(request.raw, String, { maxBytes: MAX_ACK_BYTES }));
    if (!parsed.success) throw new HecError('invalidFormat', 'The body must be like {"acks":[0,1]}.');
    return { acks: Object.fromEntries(parsed.output.acks.map((id) => [id, ackIds.wasIssued(channel, id)])) };
  });
}

function authenticate(request: FastifyRequest, { authenticator }: Services): Caller {
  const { authorization } = request.headers;
  if (!authorization) {
    const inQuery = queryOf(request).get('token');
    throw new HecError(
      inQuery === null ? 'tokenRequired' : authenticator.withToken(inQuery) ? 'tokenInQuery' : 'invalidToken',
    );
  }
  const token = secretIn(authorization);
  if (token === undefined)
    throw new HecError(/^splunk$/i.test(authorization) ? 'tokenRequired' : 'invalidAuthorization');
  const caller = authenticator.withToken(token);
  if (caller && may(caller, 'ingest')) return caller;
  throw new HecError('invalidToken', caller && 'This token may only search.');
}

/** The request's channel, prefixed with the token's name so that two tokens never share one. */
function channelOf(request: FastifyRequest, { name }: Caller): string | undefined {
  const channel = request.headers[CHANNEL_HEADER] || queryOf(request).get('channel');
  if (!channel) return undefined;
  if (!GUID.test(String(channel))) throw new HecError('invalidChannel', 'A channel is a GUID.');
  return `${name} ${channel}`.toLowerCase();
}
