/** Reads `journalctl -o json`. A message given as an array of bytes is stored as text, so that it can be found. */

import { NO_LABELS } from '../../event/events.js';
import { HostLabels } from '../host-labels.js';
import { jsonRecords, opensJsonLine } from '../json/lines-reader.js';
import type { FormatReader } from '../reader.js';
import { mostLines } from '../source.js';
import { TextParser } from '../text/reader.js';

const TIME_KEY = '__REALTIME_TIMESTAMP';
const PLACE = { reading: '%{epoch}', anchor: { kind: 'json', key: TIME_KEY, depth: 1 } } as const;
const HOST = /"_HOSTNAME" ?: ?"([^"]*)"/d;
const MESSAGE_BYTES = /(?<=[{,] ?"MESSAGE" ?: ?)\[[\d, ]+\]/;

export const journaldReader: FormatReader = {
  recognise(sample) {
    const isRecord = (text: string): boolean => text.startsWith('{') && text.includes(`"${TIME_KEY}"`);
    return mostLines(sample, isRecord) ? { ...jsonRecords(sample), timing: { place: PLACE } } : undefined;
  },
  makesWords: { marks: [TIME_KEY] },
  parser(state, clock, context) {
    const hosts = new HostLabels();
    return new TextParser(state, clock, context, {
      opens: opensJsonLine,
      labelsOf({ bytes, start, end }) {
        const host = HOST.exec(bytes.toString('latin1', start, end))?.indices?.[1];
        return (host && hosts.of(bytes, start + host[0], start + host[1])) || NO_LABELS;
      },
      rewrite(bytes, start, end) {
        const record = bytes.toString('utf8', start, end);
        const decode = (list: string): string =>
          JSON.stringify(Buffer.from((list.match(/\d+/g) ?? []).map(Number)).toString());
        return MESSAGE_BYTES.test(record) ? Buffer.from(record.replace(MESSAGE_BYTES, decode)) : undefined;
      },
    });
  },
};
