/** Parses Docker and CRI logs. Both wrap a program's lines with a time, and split long lines into parts. */

import { NO_LABELS, type StreamLabels } from '../../event/events.js';
import { MAX_EVENT_BYTES, SPLIT_NOTICE } from '../../event/limits.js';
import { Lines } from '../lines.js';
import type { EventSink, FormatReader, LogParser, ParserState } from '../reader.js';
import { mostLines, type ParserContext } from '../source.js';
import type { Anchor } from '../timestamps/anchor.js';
import type { Clock } from '../timestamps/clock.js';

export interface Unwrapped {
  /** stdout or stderr. The parts of a line are joined separately for each stream. */
  readonly stream: string;
  readonly text: Buffer;
  readonly isWhole: boolean;
  /** The wrapper's other attributes, which become indexed fields. */
  readonly attrs?: StreamLabels['fields'];
}

/** A line whose last part has not come. Its text is Latin-1, so that a split character survives a checkpoint. */
interface Unfinished {
  readonly stream: string;
  text: string;
  readonly time: number;
  readonly zone: number;
  readonly line: number;
  readonly labels?: StreamLabels['fields'];
}

export interface ContainerState {
  unfinished: Unfinished[];
}

const STREAM_LABELS = new Map<string, StreamLabels>(
  ['stdout', 'stderr'].map((name) => [name, { fields: [['stream', name]] }]),
);

type Unwrap = (lines: Lines) => Unwrapped | undefined;
type ContainerReader = FormatReader<ContainerState>;

export function containerReader(isRecord: (line: string) => boolean, anchor: Anchor, unwrap: Unwrap): ContainerReader {
  const layout = { kind: anchor.kind === 'json' ? 'json' : 'text' } as const;
  const timing = { place: { reading: '%Y-%m-%dT%{clock}%{zone}', anchor } };
  return {
    recognise: (sample) => (mostLines(sample, isRecord) ? { own: { unfinished: [] }, layout, timing } : undefined),
    parser: (state, clock, context) => new ContainerParser(state, clock, context, unwrap),
    held: {
      lines: ({ unfinished }) => unfinished.map(({ line }) => line),
      without: ({ unfinished }, isDropped) => ({ unfinished: unfinished.filter(({ line }) => !isDropped(line)) }),
    },
  };
}

class ContainerParser implements LogParser {
  /** The last labels of each stream, which are reused because a container has the same ones on every line. */
  private readonly labelled = new Map<string, { key: string; labels: StreamLabels }>();

  constructor(
    private readonly state: ParserState<ContainerState>,
    private readonly clock: Clock,
    private readonly context: ParserContext,
    private readonly unwrap: Unwrap,
  ) {}

  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number {
    const { clock, state } = this;
    const lines = new Lines(bytes, state.line, isFinal);
    while (lines.advance()) {
      if (lines.isBlank) continue;
      clock.read(bytes, lines.start, lines.end);
      // A line that is not of the format is kept as it is.
      const record = this.unwrap(lines) ?? { stream: '', text: bytes.subarray(lines.start, lines.end), isWhole: true };
      const { stream, text, isWhole, attrs }: Unwrapped = record;
      let line = state.own.unfinished.find((other) => other.stream === stream);
      if (!line && isWhole) {
        this.emit(sink, text, { stream, time: clock.time, zone: clock.zone, line: lines.number, labels: attrs });
        continue;
      }
      if (!line) {
        line = { stream, text: '', time: clock.time, zone: clock.zone, line: lines.number, labels: attrs };
        state.own.unfinished.push(line);
      }
      line.text += text.toString('latin1');
      const isOverfull = line.text.length >= MAX_EVENT_BYTES;
      if (isOverfull) this.context.notify(SPLIT_NOTICE);
      if (isWhole || isOverfull) this.finish(line, sink);
    }
    if (isFinal) for (const line of state.own.unfinished) this.finish(line, sink);
    state.line = lines.nextNumber;
    return lines.next;
  }

  private finish(line: Unfinished, sink: EventSink): void {
    this.state.own.unfinished = this.state.own.unfinished.filter((other) => other !== line);
    this.emit(sink, Buffer.from(line.text, 'latin1'), line);
  }

  private emit(sink: EventSink, text: Buffer, { stream, time, zone, line, labels }: Omit<Unfinished, 'text'>): void {
    let end = text.length;
    while (text[end - 1] === 0x0a || text[end - 1] === 0x0d) end--;
    if (text.some((byte) => byte > 0x20)) sink.add(text, 0, end, time, zone, line, this.labelsOf(stream, labels));
  }

  private labelsOf(stream: string, attrs: StreamLabels['fields']): StreamLabels {
    const plain = STREAM_LABELS.get(stream) ?? NO_LABELS;
    if (!attrs) return plain;
    const key = JSON.stringify(attrs);
    const known = this.labelled.get(stream);
    if (known?.key === key) return known.labels;
    const labels = { fields: [...(plain.fields ?? []), ...attrs] };
    this.labelled.set(stream, { key, labels });
    return labels;
  }
}
