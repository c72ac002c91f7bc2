/** Who sent a request, and the defaults that its URL and token give to its events. */

import type { FastifyRequest } from 'fastify';
import type { Caller } from '../auth/authenticator.js';
import { type Defaults, defaultsFor } from '../intake/defaults.js';
import { ALTERATIONS, type Alteration, cutName } from '../intake/sanitize.js';
import { queryOf } from '../request-reply.js';

interface Sender {
  readonly defaults: Defaults;
  /** Names the sender in the server's log. */
  readonly sender: string;
}

export function senderOf(request: FastifyRequest, caller: Caller, log: (message: string) => void): Sender {
  const query = queryOf(request);
  const altered = new Set<Alteration>();
  const given = (key: string): string | undefined => cutName(query.get(key) ?? '', altered) || undefined;
  const defaults = defaultsFor(caller, request.socket.remoteAddress, {
    index: given('index'),
    host: given('host'),
    source: given('source'),
    sourcetype: given('sourcetype'),
  });
  const sender = `token ${caller.name} at ${defaults.peer}`;
  if (altered.size > 0) log(`In a URL from ${sender}, ${ALTERATIONS.long_name}.`);
  return { defaults, sender };
}
