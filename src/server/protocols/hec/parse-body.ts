/** Turns the body of a HEC request into batches, as JSON envelopes or as raw text. */

import { asBuffer } from '../../../base/bytes.js';
import { isPacked } from '../../../ingest/archives/unpack.js';
import { decodingOf } from '../../../ingest/decode/decoding.js';
import type { Settings } from '../../../ingest/settings.js';
import type { Batch } from '../../intake/batch.js';
import { BatchMaker } from '../../intake/batch-maker.js';
import type { BodyParser } from '../../intake/parser-pool.js';
import { type EnvelopeOptions, type EnvelopeResult, readEnvelopes } from './envelopes.js';
import { readRaw, TimeFinder } from './raw.js';
import { HecError } from './status.js';

interface HecInput extends Omit<EnvelopeOptions, 'finder'> {
  readonly isRaw: boolean;
  readonly settings: Settings;
}

export interface ParsedBody extends Partial<EnvelopeResult> {
  readonly batches: readonly Batch[];
}

export const HEC_PARSER: BodyParser<HecInput, ParsedBody> = { name: 'hec', parse };

function parse(body: Uint8Array, { isRaw, defaults, settings, findsTimes, position }: HecInput): ParsedBody {
  if (!position && isPacked(asBuffer(body))) {
    const detail = 'The body is compressed, or an archive. For gzip, add "Content-Encoding: gzip". Unpack any other.';
    return { batches: [], badEvent: { kind: 'invalidFormat', detail } };
  }
  const text = position ? asBuffer(body) : decode(asBuffer(body), isRaw ? settings.encoding : undefined);
  const maker = new BatchMaker(text.length + 1);
  try {
    if (isRaw) {
      readRaw(text, defaults, settings, maker);
      return { batches: maker.batches() };
    }
    const result = readEnvelopes(text, maker, { defaults, finder: new TimeFinder(settings), findsTimes, position });
    return { ...result, batches: maker.batches() };
  } catch (error) {
    if (!(error instanceof HecError)) throw error;
    return { batches: [], badEvent: { kind: error.kind, detail: error.detail } };
  }
}

/** A file that is posted whole may have a byte-order mark, be UTF-16, or end its lines with carriage returns. */
function decode(body: Buffer, encoding: string | undefined): Buffer {
  const { markBytes, convert } = decodingOf(body, encoding);
  const text = body.subarray(markBytes);
  return convert?.(text) ?? text;
}
