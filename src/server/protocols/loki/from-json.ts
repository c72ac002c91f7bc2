/** Reads a push in JSON: `{"streams":[{"stream":{LABELS},"values":[["NANOSECONDS","LINE",{METADATA}]]}]}`. */

import { type BodyShape, isObject } from '../records/json-groups.js';
import { Malformed, type Members, member } from '../records/members.js';
import type { RecordEvent } from '../records/record-batcher.js';
import { nanosFromJson } from '../records/record-time.js';
import { eventOf } from './entry.js';

export const JSON_SHAPE: BodyShape = {
  groups: [
    { listKeys: ['streams'] },
    { listKeys: ['values'], labelKeys: ['stream'], labelsFrom: (labels) => membersOf('labels', labels) },
  ],
  overhead: 1,
  eventFrom,
};

function eventFrom(entry: unknown): RecordEvent {
  if (!Array.isArray(entry) || entry.length < 2)
    throw new Malformed('An entry is not a time and a line.', 'Send ["NANOSECONDS","LINE"].');
  const [nanos, line, metadata] = entry;
  const text = typeof line === 'string' ? line : JSON.stringify(line);
  const keys = isObject(metadata) ? Object.keys(metadata) : [];
  return eventOf(nanosFromJson(nanos), text, { members: membersOf('metadata', metadata), keys });
}

/** An object's members. Any other value is kept as one member of this name. */
function membersOf(name: string, value: unknown): Members {
  if (value === undefined || value === null) return '';
  const json = JSON.stringify(value);
  if (json === '{}' || json === '[]') return '';
  return isObject(value) ? `,${json.slice(1, -1)}` : member(name, json);
}
