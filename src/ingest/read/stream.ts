/** The labels of a source's events, from its settings and from what its parser knows. */

import type { Stream, StreamLabels } from '../../event/events.js';
import { thisMachine } from '../../fields/computed-fields.js';
import type { Settings } from '../settings.js';

/** A key of the lexicon holds the name, and has 16 bits for its length. */
const MAX_NAME_LENGTH = 4096;

export function streamOf(
  sourceId: string,
  name: string,
  settings: Settings,
  sourcetype: string,
  { host, table, fields }: StreamLabels,
): Stream {
  const source = (settings.source ?? name).slice(-MAX_NAME_LENGTH);
  return { sourceId, source, host: settings.host ?? host ?? thisMachine(), sourcetype, table, fields };
}
