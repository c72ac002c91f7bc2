/**
 * Handles one request of a protocol whose records come in labelled groups.
 *
 * Invariant: it resolves only once every record that it does not report as rejected is durable.
 */

import type { FastifyRequest } from 'fastify';
import { type Caller, secretIn } from '../../auth/authenticator.js';
import { type Decompressor, SHIPPERS_ENCODINGS } from '../../decompress.js';
import { HttpError, shuttingDown, statusOf } from '../../http-error.js';
import { eventCount } from '../../intake/batch.js';
import { type Defaults, indexDenial } from '../../intake/defaults.js';
import type { BodyParser } from '../../intake/parser-pool.js';
import { reportAlterations } from '../../intake/sanitize.js';
import { MAX_INDEXES } from '../../limits.js';
import { callerOf } from '../../request-reply.js';
import type { Services } from '../../services.js';
import { senderOf } from '../sender.js';
import type { ParsedRecords, Rejections } from './record-batcher.js';

const TOO_MANY_INDEXES = `A store can have ${MAX_INDEXES} indexes. Send the records to one that exists.`;

export interface RecordsInput {
  readonly defaults: Defaults;
  readonly isJson: boolean;
}

export interface Loss extends Rejections {
  /** Whether no record of the request was stored. */
  readonly isTotal: boolean;
}

export type RecordsParser = BodyParser<RecordsInput, ParsedRecords>;

/** Senders label protobuf rightly, whereas curl labels JSON as a form. So a body is JSON unless it is said not to be. */
export function isJsonRequest({ raw: { rawHeaders } }: FastifyRequest): boolean {
  const at = rawHeaders.findIndex((name, i) => i % 2 === 0 && name.toLowerCase() === 'content-type');
  return at < 0 || !/protobuf|octet-stream/i.test(rawHeaders[at + 1]);
}

/** OpenTelemetry's senders drop a batch that gets a 500, but keep one that gets a 503. */
export function statusForSender(error: unknown): number {
  return statusOf(error) >= 500 ? 503 : statusOf(error);
}

/** `inner` is a compression that the body has besides its `Content-Encoding`. */
export async function receive(
  request: FastifyRequest,
  parser: RecordsParser,
  services: Services,
  inner?: Decompressor,
): Promise<Loss | undefined> {
  const { bodies, parsers, metrics, stopping, log } = services;
  const { defaults, sender } = senderOf(request, authenticate(request, services), log);
  if (stopping.aborted) throw shuttingDown();
  const denial = indexDenial(defaults.index, defaults);
  if (denial) throw new HttpError(403, 'Incorrect index.', denial);

  const input = { defaults, isJson: isJsonRequest(request) };
  const use = async (body: Buffer): Promise<Loss | undefined> => {
    const parsed = await parsers.parse(parser, body, input);
    const rejected = await store(parsed, request, services);
    reportAlterations(parsed.altered, sender, services);
    return rejected;
  };
  try {
    const rejected = await bodies.with(request.raw, use, { encodings: SHIPPERS_ENCODINGS, inner });
    if (rejected) {
      metrics.refusedRequests.inc();
      metrics.rejectedRecords.inc(rejected.count);
      log(`Records from ${sender} were left out. ${rejected.reason}`);
    }
    return rejected;
  } catch (error) {
    // Many senders drop a refused batch without a word, so the server's log has to tell of it.
    if (error instanceof HttpError && error.status < 500) {
      metrics.refusedRequests.inc();
      log(`Events from ${sender} were refused: ${error.message}`);
    }
    throw error;
  }
}

function authenticate(request: FastifyRequest, services: Services): Caller {
  try {
    return callerOf(request, services, 'ingest');
  } catch (error) {
    if (statusOf(error) !== 401) throw error;
    const isAbsent = secretIn(request.headers.authorization ?? '') === undefined;
    const remedy = 'Send one from "logidx token add" as "Authorization: Bearer TOKEN", or as the Basic password.';
    throw new HttpError(401, isAbsent ? 'The request has no token.' : 'The token is not valid.', remedy);
  }
}

/** Each batch is offered alone, to learn which of them would make one index too many. */
async function store(
  { batches, rejected }: ParsedRecords,
  request: FastifyRequest,
  { intake }: Services,
): Promise<Loss | undefined> {
  const areStored = await Promise.all(batches.map((batch) => intake.acceptAll([batch], request)));
  const lost = batches.reduce((sum, batch, i) => sum + (areStored[i] ? 0 : eventCount(batch)), 0);
  const count = lost + (rejected?.count ?? 0);
  if (count === 0) return undefined;
  return { count, reason: rejected?.reason ?? TOO_MANY_INDEXES, isTotal: !areStored.includes(true) };
}
