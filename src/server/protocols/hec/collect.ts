/** Handles one HEC request: reads the defaults in its URL, parses its body, and stores the events. */

import type { FastifyRequest } from 'fastify';
import { BATCH_HEADER, type IdempotencyKey } from '../../../wire/hec.js';
import type { Caller } from '../../auth/authenticator.js';
import { throwTooLarge } from '../../intake/batch-maker.js';
import { reportAlterations } from '../../intake/sanitize.js';
import { MAX_INDEXES } from '../../limits.js';
import { queryOf } from '../../request-reply.js';
import type { Services } from '../../services.js';
import { timeFrom } from '../epoch-time.js';
import { senderOf } from '../sender.js';
import { HEC_PARSER, type ParsedBody } from './parse-body.js';
import { type BadEvent, HecError } from './status.js';

const TOO_MANY_INDEXES: BadEvent = {
  kind: 'incorrectIndex',
  detail: `A store can have ${MAX_INDEXES} indexes, so the events for new ones were not stored.`,
};

/** Resolves to the body's size once its events are durable. On a bad event, it stores the earlier ones and rejects. */
export function collect(request: FastifyRequest, caller: Caller, isRaw: boolean, services: Services): Promise<number> {
  const { bodies, parsers, intake, rules, log, metrics } = services;
  const query = queryOf(request);
  const { defaults: named, sender } = senderOf(request, caller, log);
  const defaults = { ...named, time: timeFrom(query.get('time')) };
  if (query.get('time') && defaults.time === undefined)
    log(`In a URL from ${sender}, "time" was ignored: it must be seconds since 1970, for a year from 1940 to 2199.`);
  const key = idempotencyKeyOf(request);
  const findsTimes = /^(?:true|1)$/i.test(query.get('auto_extract_timestamp') ?? '');

  /** Resolves to the first event that was refused, if any was. */
  const store = async ({ batches, badEvent, rest, altered }: ParsedBody): Promise<BadEvent | undefined> => {
    // A request with a key is stored whole or not at all. Otherwise its retry would be dropped as a duplicate.
    if (key && rest)
      throwTooLarge('too many events, or mixes of host, source and indexed fields, for a numbered batch');
    if (key && badEvent) return badEvent;
    const isWhole = await intake.acceptAll(batches, request, key);
    if (altered && (isWhole || !key)) reportAlterations(altered, sender, services);
    return badEvent ?? (isWhole ? undefined : TOO_MANY_INDEXES);
  };

  return bodies.with(request.raw, async (body) => {
    const { length } = body;
    const settings = rules.for(defaults.source);
    let badEvent: BadEvent | undefined;
    let hasEvents = false;
    // A body with very many events or streams is stored in parts, to bound the memory that it takes.
    for (let part: Partial<ParsedBody['rest']> = { body }; part?.body; ) {
      const input = { isRaw, defaults, settings, findsTimes, position: part.position };
      const parsed: ParsedBody = await parsers.parse(HEC_PARSER, part.body, input);
      const refused = await store(parsed);
      badEvent ??= refused;
      hasEvents ||= parsed.batches.length > 0;
      part = parsed.rest;
    }
    if (badEvent) {
      const error = new HecError(badEvent.kind, badEvent.detail, badEvent.eventNumber);
      metrics.refusedRequests.inc();
      log(`Events from ${sender} were refused: ${error.message}.`);
      throw error;
    }
    if (!hasEvents) throw new HecError('noData');
    return length;
  });
}

/** The key does not include the token, so that it survives a change of token. The sender's name is a random secret. */
function idempotencyKeyOf(request: FastifyRequest): IdempotencyKey | undefined {
  const header = request.headers[BATCH_HEADER];
  if (header === undefined) return undefined;
  const [, sender, number] = /^([\w-]{16,64})\/(\d{1,15})$/.exec(String(header)) ?? [];
  if (sender !== undefined) return { sender, number: Number(number) };
  throw new HecError(
    'invalidFormat',
    'X-Logidx-Batch must be SENDER/NUMBER, with 16 to 64 letters and digits as the sender.',
  );
}
