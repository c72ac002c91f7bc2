/** Stores the events of one request. */

import type { FastifyRequest } from 'fastify';
import { DEFAULT_INDEX } from '../../../store/store-folder.js';
import type { IdempotencyKey } from '../../../wire/hec.js';
import { BATCH_HEADER } from '../../../wire/hec.js';
import type { Caller } from '../../auth/authenticator.js';
import { peerName, queryOf } from '../../exchange.js';
import { HttpError } from '../../http-error.js';
import { tooMuch } from '../../intake/batch-maker.js';
import { MAX_INDEXES } from '../../limits.js';
import type { Services } from '../../services.js';
import { ALTERATIONS, type Alteration } from './alterations.js';
import { cutName, type Defaults, timeFrom } from './metadata.js';
import type { Posted, Reading } from './reading.js';
import { type BadEvent, HecRefusal } from './status.js';

const TOO_MANY_INDEXES: BadEvent = {
  kind: 'incorrectIndex',
  detail: `A store can have ${MAX_INDEXES} indexes, so the events for new ones were not stored.`,
};

/** Resolves to the bytes of the body, once its events are durable. If one is refused, it rejects once those before it are. */
export function collect(request: FastifyRequest, caller: Caller, isRaw: boolean, services: Services): Promise<number> {
  const { bodies, readers, rules, log, metrics } = services;
  const query = queryOf(request);
  const altered = new Set<Alteration>();
  const given = (key: string): string | undefined => cutName(query.get(key) ?? '', altered) || undefined;
  const source = given('source') ?? `http:${caller.name}`;
  const defaults: Defaults = {
    index: given('index')?.toLowerCase() ?? caller.indexes?.[0] ?? DEFAULT_INDEX,
    allowedIndexes: caller.indexes,
    host: given('host'),
    peer: peerName(request.socket.remoteAddress),
    source,
    sourcetype: given('sourcetype'),
    time: timeFrom(query.get('time')),
  };
  const sender = `token ${caller.name} at ${defaults.peer}`;
  if (altered.size > 0) log(`In a URL from ${sender}, ${ALTERATIONS.long_name}.`);
  if (query.get('time') && defaults.time === undefined)
    log(`In a URL from ${sender}, "time" was ignored: it must be seconds since 1970, for a year from 1940 to 2199.`);
  const receipt = receiptOf(request);
  const findsTimes = /^(?:true|1)$/i.test(query.get('auto_extract_timestamp') ?? '');

  return bodies.with(request.raw, async (body) => {
    const { length } = body;
    const settings = rules.for(source);
    let badEvent: BadEvent | undefined;
    let hasEvents = false;
    // A body with very many events or streams is stored a part at a time, which bounds the memory that it takes.
    for (let part: Pick<Posted, 'body' | 'place'> | undefined = { body }; part; ) {
      const reading: Reading = await readers.read({ ...part, isRaw, defaults, settings, findsTimes });
      const refused = await store(reading, { request, sender, receipt }, services);
      badEvent ??= refused;
      hasEvents ||= reading.batches.length > 0;
      part = reading.rest;
    }
    if (badEvent) {
      const refusal = new HecRefusal(badEvent.kind, badEvent.detail, badEvent.eventNumber);
      metrics.refusedRequests.inc();
      log(`Events from ${sender} were refused: ${refusal.message}.`);
      throw refusal;
    }
    if (!hasEvents) throw new HecRefusal('noData');
    return length;
  });
}

interface Delivery {
  readonly request: FastifyRequest;
  /** For the log. */
  readonly sender: string;
  readonly receipt: IdempotencyKey | undefined;
}

/** Resolves to the first event that was refused, if any was. */
async function store(
  { batches, refusal, badEvent, rest, altered = new Map<Alteration, number>() }: Reading,
  { request, sender, receipt }: Delivery,
  { intake, metrics, log }: Services,
): Promise<BadEvent | undefined> {
  if (refusal) throw new HttpError(refusal.status, refusal.message, refusal.remedy);
  // Had part of a numbered batch been stored, the rest would pass for a repeat when it came again.
  if (receipt && rest) tooMuch('too many events, or mixes of host, source and indexed fields, for a numbered batch');
  if (receipt && badEvent) return badEvent;
  const hasRoom = intake.admits(batches.map(({ index }) => index));
  if (receipt && !hasRoom) return TOO_MANY_INDEXES;

  const admitted = batches.filter(({ index }) => intake.has(index));
  await Promise.all(admitted.map((batch) => intake.accept({ ...batch, receipt }, request)));
  for (const [reason, count] of altered) {
    metrics.alteredEvents.inc({ reason }, count);
    log(`In events from ${sender}, ${ALTERATIONS[reason]}.`);
  }
  return badEvent ?? (hasRoom ? undefined : TOO_MANY_INDEXES);
}

/** A sender's name is random and known only to itself, so it stays the same when its token is replaced. */
function receiptOf(request: FastifyRequest): IdempotencyKey | undefined {
  const header = request.headers[BATCH_HEADER];
  if (header === undefined) return undefined;
  const [, sender, number] = /^([\w-]{16,64})\/(\d{1,15})$/.exec(String(header)) ?? [];
  if (sender !== undefined) return { sender, number: Number(number) };
  throw new HecRefusal(
    'invalidFormat',
    'X-Logidx-Batch must be SENDER/NUMBER, with 16 to 64 letters and digits as the sender.',
  );
}
