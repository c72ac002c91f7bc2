/** The server's side of a search head. */

import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import * as v from 'valibot';
import { MAX_NEIGHBOURS } from '../../../search/delivery.js';
import type { Scope } from '../../../search/scoped-store.js';
import { ASK_PATH, type Line, SEARCH_PATH } from '../../../wire/search.js';
import { scopeOf } from '../../auth/authenticator.js';
import { callerOf, Outflow } from '../../exchange.js';
import { errorBodyOf, HttpError, shuttingDown, statusOf } from '../../http-error.js';
import type { Services } from '../../services.js';

const MAX_ORDER_BYTES = 16 * 1024 * 1024;
const MAX_PAGE_ROWS = 100_000;

const text = v.optional(v.string());
const flag = v.optional(v.boolean());
const upTo = (most: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));

const ORDER = v.object({
  query: v.string(),
  earliest: text,
  latest: text,
  tz: text,
  terms: v.optional(v.array(v.string())),
  oldestFirst: flag,
  scan: flag,
  timeoutMilliseconds: v.optional(v.pipe(v.number(), v.gtValue(0))),
  limit: v.optional(upTo(Number.MAX_SAFE_INTEGER)),
  looksFurther: flag,
  follow: flag,
  context: v.optional(upTo(MAX_NEIGHBOURS)),
  fields: v.optional(v.union([v.literal('text'), v.array(v.string())])),
  whyEmpty: flag,
  wantsFunnel: flag,
});

const paging = { after: v.optional(v.array(v.number())), direction: v.picklist([1, -1]), limit: upTo(MAX_PAGE_ROWS) };
const asking = <const Name extends string, Request extends v.GenericSchema>(names: Name[], request: Request) =>
  v.object({ name: v.picklist(names), request, tz: text });

const QUESTION = v.variant('name', [
  asking(['summary', 'overview'], v.null()),
  asking(['outline', 'whyEmpty'], v.object({ query: v.string() })),
  asking(['search'], v.object({ ...paging, query: v.string(), wantsFunnel: flag })),
  asking(
    ['neighbours'],
    v.object({ ...paging, host: v.string(), source: v.string(), line: v.number(), time: v.number() }),
  ),
  asking(['bucket'], v.object({ id: v.string() })),
  asking(['words'], v.object({ kind: v.picklist(['command', 'function', 'aggregate', 'term']), prefix: v.string() })),
]);

type Answerer<Asked> = (asked: Asked, scope: Scope, send: (line: Line) => Promise<void>, out: Outflow) => Promise<void>;

export function addSearchHead(app: FastifyInstance, services: Services): void {
  const { searcher, deletions, stopping } = services;
  app.setErrorHandler((error, _request, reply) =>
    reply.code(statusOf(error)).send({ kind: 'fault', fault: errorBodyOf(error) } satisfies Line),
  );

  app.post(SEARCH_PATH, (request, reply) =>
    answer(request, reply, services, ORDER, async (order, scope, send, out) => {
      const stop = (): void => out.abort(shuttingDown());
      if (order.follow) stopping.addEventListener('abort', stop);
      else out.endingAtDeletion(deletions);
      // A follower outlives a deletion, unless it is behind: the results that wait for it may have the deleted text.
      const use = order.follow ? (line: Line) => deletions.failingIfAnyDuring(() => send(line)) : send;
      await searcher.search(order, scope, use, out.signal).finally(() => stopping.removeEventListener('abort', stop));
    }),
  );
  app.post(ASK_PATH, (request, reply) =>
    answer(request, reply, services, QUESTION, async (question, scope, send, out) => {
      out.endingAtDeletion(deletions);
      // A part has rows that the answer does not repeat.
      const onPart = (value: unknown): void => void send({ kind: 'part', value }).catch((error) => out.abort(error));
      await send({ kind: 'answer', value: await searcher.ask(question, scope, onPart, out.signal) });
    }),
  );
}

async function answer<Asked>(
  request: FastifyRequest,
  reply: FastifyReply,
  services: Services,
  schema: v.GenericSchema<unknown, Asked>,
  answerer: Answerer<Asked>,
): Promise<void> {
  const { bodies, gate, queries, replies, stopping } = services;
  const caller = callerOf(request, services, 'search');
  const body = await bodies.with(request.raw, String, MAX_ORDER_BYTES);
  const asked = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), body, { abortEarly: true });
  if (!asked.success)
    throw new HttpError(400, 'The server cannot read this request.', 'Use the same version of logidx at both ends.');
  if (stopping.aborted) throw shuttingDown();

  const out = new Outflow(reply, 'application/x-ndjson', () => gate.isStillValid(caller));
  const send = (line: Line): Promise<void> => {
    const text = `${JSON.stringify(line)}\n`;
    return replies.hold(text.length, () => out.write(text));
  };
  try {
    await queries.hold(body.length, () => answerer(asked.output, scopeOf(caller), send, out));
    out.end();
  } catch (error) {
    if (!out.hasBegun) throw error;
    out.end(`${JSON.stringify({ kind: 'fault', fault: errorBodyOf(error) } satisfies Line)}\n`);
  }
}
