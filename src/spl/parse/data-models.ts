/** Recognises a search over a data model, so that it is refused as that and not for a macro or option that it uses. */

import type { QueryCursor } from '../../match/cursor.js';

const ADVICE =
  'Search the events by their tags and common field names, as in "tag=authentication action=failure | stats count BY src".';

const OPAQUE = /```[\s\S]*?(?:```|$)|"(?:[^"\\]|\\[\s\S]?)*"?|\\["\\|]/g;
/** A part of a query that starts with a command: after a pipe or a bracket, or at the start of a macro's text. */
const COMMAND_TEXT = /(?:[|[]|^)[^|[]*/g;
const DATA_MODEL_COMMAND = /^[|[]\s*(?:datamodel|datamodelsimple|pivot)(?=[\s\]]|$)/i;
/** A macro may stand for `tstats`, as Splunk's security apps have it. */
const TAKES_DATA_SET = /^[|[]?\s*(?:`|(?:tstats|from|union|join)\b)/i;
const DATA_SET = /\bfrom\s+datamodel\b|\bdatamodel:/i;

export function refuseDataModel(cursor: QueryCursor, offset?: number): never {
  return cursor.fail('This searches a data model, and logidx has no data models.', ADVICE, offset);
}

/** Throws if the text uses a data model. It goes by looks, so call it only for a text that has failed to parse. */
export function refuseAnyDataModel(cursor: QueryCursor): void {
  const plain = cursor.text.replace(OPAQUE, ({ length }) => ' '.repeat(length));
  for (const { 0: part, index } of plain.matchAll(COMMAND_TEXT)) {
    if (DATA_MODEL_COMMAND.test(part)) refuseDataModel(cursor, index + part.search(/\w/));
    const at = TAKES_DATA_SET.test(part) ? part.search(DATA_SET) : -1;
    if (at >= 0) refuseDataModel(cursor, index + at);
  }
}
