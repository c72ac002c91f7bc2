/** Streams all the results of a search. A stream that is not the whole answer is broken off, so no client takes it for one. */

import { formatBytes } from '../../base/text.js';
import { scopeOf } from '../auth/gate.js';
import { MAX_JOB_BYTES } from '../limits.js';
import { faultText, Refusal } from '../refusal.js';
import type { Ending, Frame, PlainRow, Searcher } from '../searching/searcher.js';
import { Formatter } from './formats.js';
import { HeldRows } from './held-rows.js';
import { messagesOf } from './job.js';
import { type Call, outflowOf } from './results.js';
import type { Message } from './xml.js';

type Rows = Extract<Frame, { kind: 'rows' }>;

interface Exporter {
  page(frame: Rows): Iterable<string>;
  end(ending: Ending): Iterable<string>;
  failed(message: Message): string;
}

export async function sendExport(call: Call, searcher: Searcher): Promise<void> {
  const { params, caller } = call;
  const format = new Formatter(params);
  const order = { ...params.searchOrder(), ...(format.mode === 'raw' && { fields: ['_raw'] }) };
  const out = outflowOf(call, format);
  const held = new HeldRows();
  const exporter = format.mode === 'json' ? new JsonExporter(format) : new TableExporter(format, held);
  let ending: Ending | undefined;
  const use = async (frame: Frame): Promise<void> => {
    if (frame.kind === 'rows') for (const text of exporter.page(frame)) await out.write(text);
    if (frame.kind === 'end') ending = frame;
  };
  try {
    await searcher.search(order, scopeOf(caller), use, out.signal);
    for (const text of exporter.end(ending as Ending)) await out.write(text);
    if (ending?.incompleteness && !format.hasMessages) out.breakOff();
    else out.end();
  } catch (error) {
    if (!out.hasBegun) throw error;
    out.breakOff(exporter.failed({ type: 'FATAL', text: faultText(error) }));
  } finally {
    held.release();
  }
}

/** An object a line. The last row says that it is, so each waits for the next. */
class JsonExporter implements Exporter {
  private offset = 0;
  private waiting: PlainRow | undefined;

  constructor(private readonly format: Formatter) {}

  page({ rows }: Rows): string[] {
    return [rows.map((row) => this.swap(row)).join('')];
  }

  end(ending: Ending): string[] {
    return [
      messageLine(messagesOf(ending)),
      this.swap(undefined, '"lastrow":true,') || '{"preview":false,"lastrow":true}\n',
    ];
  }

  failed(message: Message): string {
    return this.swap(undefined) + messageLine([message]);
  }

  private swap(next: PlainRow | undefined, more = ''): string {
    const row = this.waiting;
    this.waiting = next;
    return row ? `{"preview":false,"offset":${this.offset++},${more}"result":${this.format.object(row)}}\n` : '';
  }
}

function messageLine(messages: readonly Message[]): string {
  return messages.length > 0 ? `${JSON.stringify({ preview: false, messages })}\n` : '';
}

/** Rows that cannot be written until all their columns are known are held until then. */
class TableExporter implements Exporter {
  private fields: readonly string[] | undefined;

  constructor(
    private readonly format: Formatter,
    private readonly held: HeldRows,
  ) {}

  *page({ rows, columns }: Rows): Generator<string> {
    const { format, held } = this;
    if (!this.fields && (format.mode === 'raw' || (format.mode === 'csv' && columns && held.count === 0))) {
      this.fields = format.fieldsAmong(columns ?? []);
      yield format.header(this.fields);
    }
    if (this.fields) return yield* format.lines([rows], this.fields);
    held.add(rows);
    if (held.bytes < MAX_JOB_BYTES) return yield '';
    const remedy = 'Export as json, or as csv with the fields named by "| table".';
    throw new Refusal(
      400,
      `More than ${formatBytes(MAX_JOB_BYTES)} of results would have to be held to learn their columns.`,
      remedy,
    );
  }

  end(ending: Ending): Iterable<string> {
    const { format, held } = this;
    held.columns = ending.columns;
    return this.fields ? [] : format.document(held.read(0, held.count), held.fields, 0, messagesOf(ending));
  }

  failed(): string {
    return '';
  }
}
