/** Passes the events that a search has made to the intake, as a sender's would be. */

import type { ErrorBody } from '../../base/errors.js';
import { formatCount } from '../../base/text.js';
import type { NewBatch } from '../../event/new-events.js';
import { mustAllowAdding } from '../../search/event-sink.js';
import type { Scope } from '../../search/settings.js';
import { errorBodyOf, HttpError } from '../http-error.js';
import { BatchMaker } from '../intake/batch-maker.js';
import type { Intake } from '../intake/intake.js';
import { MAX_INDEXES } from '../limits.js';

/** Resolves once the events are durable, or to the reason why they are not. */
export async function storeCollected(batch: NewBatch, scope: Scope, intake: Intake): Promise<ErrorBody | undefined> {
  try {
    mustAllowAdding(batch.index, scope);
    const maker = new BatchMaker();
    for (const { text, time, zone, labels } of batch.events)
      maker.addCopy(maker.destination(batch.index, { sourceId: '', ...labels }), Buffer.from(text), time, zone);
    if (await intake.acceptAll(maker.batches(), batch)) return undefined;
    throw new HttpError(400, `The server has ${formatCount(MAX_INDEXES)} indexes already.`, 'Name one that exists.');
  } catch (error) {
    return errorBodyOf(error);
  }
}
