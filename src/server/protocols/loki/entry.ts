/** Says what is stored for Loki's entries and streams, whichever encoding they came in. */

import { type Members, quoted } from '../records/members.js';
import {
  firstLabel,
  type Labels,
  type RecordEvent,
  type StreamNames,
  withoutLineEnd,
} from '../records/record-batcher.js';
import { type Nanos, recordTime } from '../records/record-time.js';

/** Metadata, such as a trace id, differs in each entry. So it goes in the text, where its words can be found. */
export function eventOf(nanos: Nanos, wholeLine: string, metadata: Members): RecordEvent {
  const { time, invalidTime } = recordTime(nanos);
  const line = withoutLineEnd(wholeLine);
  const members = metadata + (invalidTime ?? '');
  return { text: members === '' ? line : `{"log":${quoted(line)}${members}}`, time, invalidTime };
}

export function streamNamesOf(labels: Labels): StreamNames {
  const service = firstLabel(labels, 'service_name', 'service', 'app');
  const host = firstLabel(labels, 'host', 'hostname', 'host_name');
  return {
    host,
    source: firstLabel(labels, 'filename') ?? service ?? firstLabel(labels, 'container', 'job'),
    // With OpenTelemetry's name for the service, one search finds it in both protocols' events.
    fields: { 'service.name': service, ...labels, ...(labels.host === host && { host: undefined }) },
  };
}
