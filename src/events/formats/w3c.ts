/** The W3C extended format of IIS and CloudFront, and Zeek's like it. `#Fields:` names the columns of the rows after it. */

import { cleanName } from '../../fields/extractor.js';
import type { TableLayout } from '../../fields/table.js';
import type { EventSink, Format, Parser, ParserState, Traits } from '../format.js';
import { Lines } from '../lines.js';
import type { Clock } from '../timing/clock.js';

const HASH = 0x23;
const FIELDS = /^#Fields(?::\s*|\t)(.+)/i;

interface W3cState {
  table: TableLayout;
}

function columnsOf(directive: string): string[] | undefined {
  return FIELDS.exec(directive)?.[1]
    .trim()
    .split(/\s+/)
    .map((name, i) => cleanName(name) || `field${i + 1}`);
}

class W3cParser implements Parser {
  private traits: Traits;

  constructor(
    private readonly state: ParserState<W3cState>,
    private readonly clock: Clock,
  ) {
    this.traits = { table: state.own.table };
  }

  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number {
    const { clock, state } = this;
    const lines = new Lines(bytes, state.line, isFinal);
    while (lines.advance()) {
      if (bytes[lines.start] === HASH) {
        this.obey(lines.text());
      } else if (!lines.isBlank) {
        clock.read(bytes, lines.start, lines.end);
        sink.add(bytes, lines.start, lines.end, clock.time, clock.zone, lines.number, this.traits);
      }
    }
    state.line = lines.nextNumber;
    return lines.next;
  }

  private obey(directive: string): void {
    const columns = columnsOf(directive);
    if (!columns) return;
    const { own, timing } = this.state;
    if (timing.place?.anchor.kind === 'cell') {
      const number = columns.indexOf(own.table.columns[timing.place.anchor.number]);
      if (number >= 0) this.clock.lock({ ...timing.place, anchor: { ...timing.place.anchor, number } });
    }
    own.table = { ...own.table, columns };
    this.traits = { table: own.table };
  }
}

export const w3c: Format<W3cState> = {
  name: 'w3c',
  recognise({ lines, texts }) {
    const directive = texts.slice(0, 30).findIndex((text) => FIELDS.test(text));
    const columns = directive < 0 ? undefined : columnsOf(texts[directive]);
    if (!columns) return undefined;
    const records = lines.slice(directive).filter(({ bytes, start }) => bytes[start] !== HASH);
    const delimiter = texts
      .slice(directive)
      .find((text) => text[0] !== '#')
      ?.includes('\t')
      ? '\t'
      : ' ';
    const isUtc = !texts.slice(0, directive).some((text) => /^#Time Format: *Local/i.test(text));
    return {
      own: { table: { columns, delimiter } },
      layout: { kind: 'cells', columns, delimiter },
      records,
      timing: { isUtc },
    };
  },
  parser: (state, clock) => new W3cParser(state, clock),
};
