/** Picks the fields that go beside a JSON event's message, when the event is shown in short. */

import type { FoundRow } from '../search/browse/requests.js';
import { textOf } from '../spl/rows/row.js';

/** The line shows these already, or they say nothing of the event. */
const SHOWN_ELSEWHERE =
  /^(?:_.*|host|source|sourcetype|index|@?(?:t|ts|time|timestamp|l|level|lvl|severity)|log\.level|eventTime|eventVersion|v)$/i;

export function fieldsBesideHeadline({ fields, headline = [] }: FoundRow): FoundRow['fields'] {
  return fields.filter(([name, value]) => !SHOWN_ELSEWHERE.test(name) && !headline.includes(textOf(value)));
}
