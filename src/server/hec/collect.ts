/** Stores the events of one request. */

import type { FastifyRequest } from 'fastify';
import { DEFAULT_INDEX } from '../../store/store-folder.js';
import type { Caller } from '../auth/gate.js';
import { peerName, queryOf } from '../exchange.js';
import type { Receipt } from '../intake/batch.js';
import { MAX_INDEXES } from '../limits.js';
import { Refusal } from '../refusal.js';
import type { Services } from '../services.js';
import { type Defaults, nameFrom, timeFrom } from './metadata.js';
import { BATCH_HEADER } from './protocol.js';
import { HecRefusal } from './status.js';

/** Resolves to the bytes of the body, once its events are durable. */
export function collect(
  request: FastifyRequest,
  caller: Caller,
  isRaw: boolean,
  { intake, bodies, readers, rules }: Services,
): Promise<number> {
  const query = queryOf(request);
  const given = (key: string): string | undefined => nameFrom(key, query.get(key));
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
  const receipt = receiptOf(request);
  const findsTimes = /^(?:true|1)$/i.test(query.get('auto_extract_timestamp') ?? '');

  return bodies.with(request.raw, async (body) => {
    const { length } = body;
    const settings = rules.for(source);
    const { batches, badEvent, refusal } = await readers.read({ body, isRaw, defaults, settings, findsTimes });
    if (refusal) throw new Refusal(refusal.status, refusal.message, refusal.remedy);
    // Had part of a numbered batch been stored, the rest would pass for a repeat when it came again.
    if (!(badEvent && receipt)) {
      if (!intake.admits(batches.map(({ index }) => index)))
        throw new HecRefusal('incorrectIndex', `A store can have ${MAX_INDEXES} indexes. Nothing was stored.`);
      await Promise.all(batches.map((batch) => intake.accept({ ...batch, receipt })));
    }
    if (badEvent) throw new HecRefusal(badEvent.kind, badEvent.detail, badEvent.eventNumber);
    if (batches.length === 0) throw new HecRefusal('noData');
    return length;
  });
}

/** A sender's name is random and known only to itself, so it stays the same when its token is replaced. */
function receiptOf(request: FastifyRequest): Receipt | undefined {
  const header = request.headers[BATCH_HEADER];
  if (header === undefined) return undefined;
  const [, sender, number] = /^([\w-]{16,64})\/(\d{1,15})$/.exec(String(header)) ?? [];
  if (sender !== undefined) return { sender, number: Number(number) };
  throw new HecRefusal(
    'invalidFormat',
    'X-Logidx-Batch must be SENDER/NUMBER, with 16 to 64 letters and digits as the sender.',
  );
}
