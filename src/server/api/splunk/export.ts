/** Streams all the results of a search. A stream that is not the whole answer is broken off, so no client takes it for one. */

import { scopeOf } from '../../auth/authenticator.js';
import type { Outflow } from '../../exchange.js';
import { errorText } from '../../http-error.js';
import type { Ending, Frame, PlainRow, Rows } from '../../searching/searcher.js';
import { Formatter } from './formats.js';
import { HeldRows } from './held-rows.js';
import { messagesOf } from './job.js';
import { type Call, outflowOf, writeRows } from './results.js';
import type { Message } from './xml.js';

interface Exporter {
  page(frame: Rows): Iterable<string>;
  end(ending: Ending, out: Outflow): Promise<void>;
  /** The last words of a broken stream. `mayGiveRows` is false if the reader must have no more results. */
  failed(message: Message, mayGiveRows: boolean): string;
}

export async function sendExport(call: Call): Promise<void> {
  const { params, caller, services } = call;
  const format = new Formatter(params);
  const order = { ...params.searchOrder(), ...(format.mode === 'raw' && { fields: ['_raw'] }) };
  const out = outflowOf(call, format);
  const held = new HeldRows();
  const exporter = format.mode === 'json' ? new JsonExporter(call, format) : new TableExporter(call, format, held);
  let ending: Ending | undefined;
  const use = async (frame: Frame): Promise<void> => {
    if (frame.kind === 'end') ending = frame;
    if (frame.kind !== 'rows') return;
    await services.replies.hold(frame.bytes, async () => {
      for (const text of exporter.page(frame)) await out.write(text);
    });
  };
  try {
    await services.searcher.search(order, scopeOf(caller), use, out.signal);
    await exporter.end(ending as Ending, out);
    if (ending?.incompleteness && !format.hasMessages) out.breakOff();
    else out.end();
  } catch (error) {
    if (!out.hasBegun) throw error;
    out.breakOff(exporter.failed({ type: 'FATAL', text: errorText(error) }, !out.signal.aborted));
  } finally {
    held.release();
  }
}

/** An object a line. The last row says that it is, so each waits for the next. */
class JsonExporter implements Exporter {
  private offset = 0;
  private waiting: PlainRow | undefined;

  constructor(
    private readonly call: Call,
    private readonly format: Formatter,
  ) {}

  page({ rows }: Rows): string[] {
    return [rows.map((row) => this.swap(row)).join('')];
  }

  end(ending: Ending, out: Outflow): Promise<void> {
    const last = this.swap(undefined, '"lastrow":true,') || '{"preview":false,"lastrow":true}\n';
    const text = messageLine(messagesOf(ending)) + last;
    return this.call.services.replies.hold(text.length, () => out.write(text));
  }

  failed(message: Message, mayGiveRows: boolean): string {
    return (mayGiveRows ? this.swap(undefined) : '') + messageLine([message]);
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
    private readonly call: Call,
    private readonly format: Formatter,
    private readonly held: HeldRows,
  ) {}

  *page(frame: Rows): Generator<string> {
    const { rows, columns } = frame;
    const { format, held } = this;
    if (!this.fields && (format.mode === 'raw' || (format.mode === 'csv' && columns && held.count === 0))) {
      this.fields = format.fieldsAmong(columns ?? []);
      yield format.header(this.fields);
    }
    if (this.fields) return yield* format.lines([rows], this.fields);
    held.add(frame);
    yield '';
  }

  async end(ending: Ending, out: Outflow): Promise<void> {
    const { call, format, held } = this;
    if (this.fields) return;
    held.setColumns(ending.columns);
    await writeRows(call, out, held, format, { from: 0, to: held.count }, { messages: messagesOf(ending) });
  }

  failed(): string {
    return '';
  }
}
