/** Says what is stored for Loki's entries and streams, whichever encoding they came in. */

import { isLevelKey, LEVEL_BY_WORD } from '../../../formats/level/names.js';
import type { OwnMembers } from '../records/clashes.js';
import { quoted } from '../records/members.js';
import { type RecordEvent, withoutLineEnd } from '../records/record-batcher.js';
import { type Nanos, recordTime } from '../records/record-time.js';
import { firstLabel, type LabelRules, type Labels, type StreamNames } from '../records/router.js';

export const LABEL_RULES: LabelRules = { namesOf: streamNamesOf, prefixes: ['stream.'] };

/** Metadata, such as a trace id, differs in each entry. So it goes in the text, where its words can be found. */
export function eventOf(nanos: Nanos, wholeLine: string, metadata: OwnMembers): RecordEvent {
  const { time, invalidTime } = recordTime(nanos);
  const line = withoutLineEnd(wholeLine);
  const members = metadata.members + (invalidTime ?? '');
  return { text: members === '' ? line : `{"log":${quoted(line)}${members}}`, own: metadata, time, invalidTime };
}

function streamNamesOf(labels: Labels): StreamNames {
  const service = firstLabel(labels, 'service_name', 'service', 'app');
  const host = firstLabel(labels, 'host', 'hostname', 'host_name');
  return {
    host,
    source: firstLabel(labels, 'filename') ?? service ?? firstLabel(labels, 'container', 'job'),
    // With OpenTelemetry's name for the service, one search finds it in both protocols' events.
    fields: {
      'service.name': service,
      ...labels,
      ...(labels.host === host && { host: undefined }),
      ...levelOf(labels),
    },
  };
}

/** A search looks for an indexed level under few names, so one under any other name is copied to `level`. */
function levelOf(labels: Labels): Labels | undefined {
  if (labels.level || isLevelWord(labels.severity)) return undefined;
  const names = Object.keys(labels).filter((name) => isLevelKey(name) && isLevelWord(labels[name]));
  // A detected level is only a guess.
  const name = names.find((name) => name !== 'detected_level') ?? names.at(0);
  return name === undefined ? undefined : { level: labels[name] };
}

function isLevelWord(value: unknown): boolean {
  return typeof value === 'string' && LEVEL_BY_WORD.has(value.toLowerCase());
}
