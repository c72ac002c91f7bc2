/** The server's side of `HttpSearcher`: the routes that `search --server`, `ui --server` and the page call. */

import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import * as v from 'valibot';
import { MAX_NEIGHBOURS, type Searcher, type Summary } from '../../../search/api.js';
import { ASK_PATH, encodeFrame, type Line, MAX_PAGE_ROWS, SEARCH_PATH } from '../../../wire/search.js';
import { scopeOf } from '../../auth/authenticator.js';
import { errorBodyOf, HttpError, shuttingDown, statusOf } from '../../http-error.js';
import { callerOf, StreamedReply } from '../../request-reply.js';
import type { Services } from '../../services.js';

const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

const text = v.optional(v.string());
const flag = v.optional(v.boolean());
const upTo = (most: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));

const ranged = { query: v.string(), earliest: text, latest: text };
const now = v.optional(upTo(Number.MAX_SAFE_INTEGER));
const query = {
  ...ranged,
  terms: v.optional(v.array(v.string())),
  oldestFirst: flag,
};
const shape = {
  limit: v.optional(upTo(Number.MAX_SAFE_INTEGER)),
  fields: v.optional(v.union([v.literal('text'), v.array(v.string())])),
};

/** Keys that are not listed are dropped, so a client cannot set the engine's internal options. */
const SEARCH = v.object({
  ...query,
  ...shape,
  forTable: v.optional(v.object(shape)),
  tz: text,
  client: v.optional(v.object({ tz: text })),
  termsPath: text,
  scan: flag,
  timeoutMilliseconds: v.optional(v.pipe(v.number(), v.gtValue(0))),
  looksFurther: flag,
  follow: flag,
  context: v.optional(v.object({ before: upTo(MAX_NEIGHBOURS), after: upTo(MAX_NEIGHBOURS) })),
  wantsFunnel: flag,
  isReadOnly: flag,
});

const paging = { after: v.optional(v.array(v.number())), direction: v.picklist([1, -1]), limit: upTo(MAX_PAGE_ROWS) };
const asking = <const Name extends string, Request extends v.GenericSchema>(names: Name[], request: Request) =>
  v.object({ name: v.picklist(names), request, tz: text, isReadOnly: flag });

const ASK = v.variant('name', [
  asking(['overview', 'savedSearches'], v.null()),
  asking(['outline'], v.object({ ...ranged, now })),
  asking(['time'], v.object({ name: v.string(), text: v.string() })),
  asking(
    ['whyEmpty', 'hints'],
    v.object({ ...query, matched: v.optional(v.number()), missingFields: flag, longerWords: flag }),
  ),
  asking(['search'], v.object({ ...paging, ...ranged, now, wantsFunnel: flag })),
  asking(
    ['neighbours'],
    v.object({ ...paging, host: v.string(), source: v.string(), line: v.number(), time: v.number() }),
  ),
  asking(['bucket'], v.object({ id: v.string() })),
  asking(['words'], v.object({ kind: v.picklist(['command', 'function', 'aggregate', 'term']), prefix: v.string() })),
]);

type Answerer<Asked> = (
  asked: Asked,
  searcher: Searcher,
  send: (line: Line) => Promise<void>,
  out: StreamedReply,
) => Promise<void>;

export function addSearchHead(app: FastifyInstance, services: Services): void {
  const { deletions, stopping } = services;
  app.setErrorHandler((error, _request, reply) =>
    reply.code(statusOf(error)).send({ kind: 'fault', fault: errorBodyOf(error) } satisfies Line),
  );

  app.post(SEARCH_PATH, (request, reply) =>
    answer(request, reply, services, SEARCH, async (search, searcher, send, out) => {
      const stop = (): void => out.abort(shuttingDown());
      if (search.follow) stopping.addEventListener('abort', stop);
      else out.abortOnDeletion(deletions);
      // A follower survives a deletion unless results are waiting to be sent, since those may hold the deleted text.
      const use = search.follow ? (line: Line) => deletions.failingIfAnyDuring(() => send(line)) : send;
      const stream = searcher.search(search, out.signal);
      try {
        for await (const frame of stream) await use(encodeFrame(frame));
        await use({ kind: 'end', ...(stream.summary() as Summary) });
      } finally {
        stopping.removeEventListener('abort', stop);
      }
    }),
  );
  app.post(ASK_PATH, (request, reply) =>
    answer(request, reply, services, ASK, async (asked, searcher, send, out) => {
      out.abortOnDeletion(deletions);
      // The answer does not repeat a part's rows, so a part that cannot be sent must fail the whole reply.
      const onPart = (value: unknown): void => void send({ kind: 'part', value }).catch((error) => out.abort(error));
      const { name, request, tz } = asked;
      await send({ kind: 'answer', value: await searcher.ask(name, request, { tz, onPart, signal: out.signal }) });
    }),
  );
}

async function answer<Asked extends { readonly isReadOnly?: boolean }>(
  request: FastifyRequest,
  reply: FastifyReply,
  services: Services,
  schema: v.GenericSchema<unknown, Asked>,
  answerer: Answerer<Asked>,
): Promise<void> {
  const { bodies, authenticator, queries, replies, stopping } = services;
  const caller = callerOf(request, services, 'search');
  const body = await bodies.with(request.raw, String, { maxBytes: MAX_REQUEST_BYTES });
  const asked = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), body, { abortEarly: true });
  if (!asked.success)
    throw new HttpError(400, 'The server cannot read this request.', 'Use the same version of logidx at both ends.');
  if (stopping.aborted) throw shuttingDown();

  const out = new StreamedReply(reply, 'application/x-ndjson', () => authenticator.isStillValid(caller));
  const send = (line: Line): Promise<void> => {
    const text = `${JSON.stringify(line)}\n`;
    return replies.hold(text.length, () => out.write(text));
  };
  // A client can give up its token's right to write, as the page does for a search that came from a link.
  const scope = { ...scopeOf(caller), ...(asked.output.isReadOnly && { mayWrite: false }) };
  try {
    await queries.hold(body.length, () => answerer(asked.output, services.searches.within(scope), send, out));
    out.end();
  } catch (error) {
    if (!out.hasBegun) throw error;
    out.end(`${JSON.stringify({ kind: 'fault', fault: errorBodyOf(error) } satisfies Line)}\n`);
  }
}
