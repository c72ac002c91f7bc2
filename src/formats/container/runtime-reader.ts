/** What Docker's and CRI's logs share: each record has a time and a stream, and ingest stores only its text. */

import { NO_LABELS, type StreamLabels } from '../../event/events.js';
import type { Lines } from '../lines.js';
import type { FormatReader } from '../reader.js';
import { mostLines } from '../source.js';
import type { Anchor } from '../timestamps/place.js';
import { asItIs, type Resumed, StreamsParser, type Unwrapped } from './parser.js';

/** A line whose last part had not come, as the checkpoints of older stores hold it. Its text is Latin-1. */
export interface Unfinished {
  readonly stream: string;
  readonly text: string;
  readonly time: number;
  readonly zone: number;
  readonly line: number;
  readonly labels?: StreamLabels['fields'];
}

export interface RuntimeState {
  unfinished: Unfinished[];
}

const STREAM_LABELS = new Map<string, StreamLabels>(
  ['stdout', 'stderr'].map((name) => [name, { fields: [['stream', name]] }]),
);

export class RuntimeLabels {
  /** The last labels of each stream, which are reused because a container has the same ones on every line. */
  private readonly last = new Map<string, { key: string; labels: StreamLabels }>();

  /** `attrs` are the wrapper's other attributes, which become indexed fields. */
  of(stream: string, attrs?: StreamLabels['fields']): StreamLabels {
    const plain = STREAM_LABELS.get(stream) ?? NO_LABELS;
    if (!attrs) return plain;
    const key = JSON.stringify(attrs);
    const known = this.last.get(stream);
    if (known?.key === key) return known.labels;
    const labels = { fields: [...(plain.fields ?? []), ...attrs] };
    this.last.set(stream, { key, labels });
    return labels;
  }
}

export function runtimeReader(
  marks: readonly string[],
  isRecord: (line: string) => boolean,
  anchor: Anchor,
  unwrap: (lines: Lines, labels: RuntimeLabels) => Unwrapped | undefined,
): FormatReader<RuntimeState> {
  const layout = { kind: anchor.kind === 'json' ? 'json' : 'text' } as const;
  const timing = { place: { reading: '%Y-%m-%dT%{clock}%{zone}', anchor } };
  return {
    recognise: (sample) => (mostLines(sample, isRecord) ? { own: { unfinished: [] }, layout, timing } : undefined),
    makesWords: { marks },
    parser(state, clock, context) {
      const labels = new RuntimeLabels();
      const wrapping = {
        unwrap: (lines: Lines): Unwrapped => unwrap(lines, labels) ?? asItIs(lines),
        isInTimeOrder: true,
      };
      const resumed = (): Resumed[] => state.own.unfinished.map((line) => resume(line, state.own, labels));
      return new StreamsParser(state, clock, context, wrapping, resumed);
    },
    held: {
      lines: ({ unfinished }) => unfinished.map(({ line }) => line),
      without: ({ unfinished }, isDropped) => ({ unfinished: unfinished.filter(({ line }) => !isDropped(line)) }),
    },
  };
}

function resume(held: Unfinished, own: RuntimeState, labels: RuntimeLabels): Resumed {
  const { stream, time, zone, line } = held;
  const bytes = Buffer.from(held.text, 'latin1');
  const text = { bytes, start: 0, end: bytes.length, stream, messageAt: 0 };
  const part = { ...text, isWhole: false, time: undefined, timeAt: 0, labels: labels.of(stream, held.labels) };
  const release = (): void => {
    own.unfinished = own.unfinished.filter((other) => other !== held);
  };
  return { part, time, zone, line, release };
}
