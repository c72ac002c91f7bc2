/** Turns the body of a request into batches. What goes in and comes out is plain data, so any thread can do it. */

import { asBuffer } from '../../../base/bytes.js';
import { isPacked } from '../../../ingest/archives/unpack.js';
import { decodingOf } from '../../../ingest/decode/decoding.js';
import type { Settings } from '../../../ingest/settings.js';
import { HttpError } from '../../http-error.js';
import type { Batch } from '../../intake/batch.js';
import { BatchMaker } from '../../intake/batch-maker.js';
import { type Outcome, type Place, readEnvelopes } from './envelopes.js';
import type { Defaults } from './metadata.js';
import { readRaw, TimeFinder } from './raw.js';
import { HecRefusal } from './status.js';

export interface Posted {
  readonly body: Uint8Array;
  readonly isRaw: boolean;
  readonly defaults: Defaults;
  readonly settings: Settings;
  /** Whether an envelope with no time is searched for one. */
  readonly findsTimes: boolean;
  /** Present if the body is the `rest` of an earlier reading. */
  readonly place?: Place;
}

export interface Reading extends Partial<Outcome> {
  /** They share one text. */
  readonly batches: readonly Batch[];
  /** Of the whole request. */
  readonly refusal?: Pick<HttpError, 'status' | 'message' | 'remedy'>;
}

export function readPosted({ body, isRaw, defaults, settings, findsTimes, place }: Posted): Reading {
  if (!place && isPacked(asBuffer(body))) {
    const detail = 'The body is compressed, or an archive. For gzip, add "Content-Encoding: gzip". Unpack any other.';
    return { batches: [], badEvent: { kind: 'invalidFormat', detail } };
  }
  const text = place ? asBuffer(body) : decoded(asBuffer(body), isRaw ? settings.encoding : undefined);
  const maker = new BatchMaker(text.length + 1);
  try {
    if (isRaw) {
      readRaw(text, defaults, settings, maker);
      return { batches: maker.batches() };
    }
    const outcome = readEnvelopes(text, maker, { defaults, finder: new TimeFinder(settings), findsTimes, place });
    return { ...outcome, batches: maker.batches() };
  } catch (error) {
    if (error instanceof HecRefusal) return { batches: [], badEvent: { kind: error.kind, detail: error.detail } };
    if (!(error instanceof HttpError)) throw error;
    return { batches: [], refusal: { status: error.status, message: error.message, remedy: error.remedy } };
  }
}

/** A file that is posted whole may have a byte-order mark, be UTF-16, or end its lines with carriage returns. */
function decoded(body: Buffer, encoding: string | undefined): Buffer {
  const { markBytes, convert } = decodingOf(body, encoding);
  const text = body.subarray(markBytes);
  return convert?.(text) ?? text;
}
