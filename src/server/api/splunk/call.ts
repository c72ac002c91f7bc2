/** Adds a route that only a token with the right to search may call. */

import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Caller } from '../../auth/authenticator.js';
import { shuttingDown } from '../../http-error.js';
import { callerOf } from '../../request-reply.js';
import type { Services } from '../../services.js';
import { Params } from './params.js';

/** A request from a caller who has the right to search. */
export interface Call {
  readonly caller: Caller;
  readonly params: Params;
  readonly sid: string;
  readonly reply: FastifyReply;
  readonly services: Services;
}

export type AddRoute = (method: string[], path: string, answer: (call: Call) => unknown) => void;

export function searchRoutesUnder(app: FastifyInstance, prefix: string, services: Services): AddRoute {
  const { stopping, queries } = services;
  return (method, path, answer) => {
    const handler = async (request: FastifyRequest, reply: FastifyReply): Promise<unknown> => {
      const caller = callerOf(request, services, 'search');
      if (stopping.aborted) throw shuttingDown();
      const { sid = '' } = request.params as { sid?: string };
      const params = await Params.of(request, services);
      return queries.hold(params.length, () => answer({ caller, params, sid, reply, services }));
    };
    app.route({ method, url: prefix + path, handler });
  };
}
