/** Streams all the results of a search. An incomplete stream is cut off, so that no client takes it as complete. */

import type { RowsFrame, Summary } from '../../../search/api.js';
import type { Row } from '../../../spl/rows/row.js';
import { scopeOf } from '../../auth/authenticator.js';
import { errorText } from '../../http-error.js';
import type { StreamedReply } from '../../request-reply.js';
import type { Call } from './call.js';
import { messagesOf } from './job.js';
import { Formatter } from './output-modes.js';
import { ResultBuffer } from './result-buffer.js';
import { streamedReplyOf, writeRows } from './results.js';
import type { Message } from './xml.js';

interface Exporter {
  page(frame: RowsFrame): Iterable<string>;
  end(summary: Summary, out: StreamedReply): Promise<void>;
  /** The final text of a stream that has failed. `mayGiveRows` is false if the client must get no more results. */
  failed(message: Message, mayGiveRows: boolean): string;
}

export async function sendExport(call: Call): Promise<void> {
  const { params, caller, services } = call;
  const format = new Formatter(params);
  const request = { ...params.searchRequest(), ...(format.mode === 'raw' && { fields: ['_raw'] }) };
  const out = streamedReplyOf(call, format);
  const buffer = new ResultBuffer();
  const exporter = format.mode === 'json' ? new JsonExporter(call, format) : new TableExporter(call, format, buffer);
  try {
    const stream = services.searches.within(scopeOf(caller)).search(request, out.signal);
    for await (const frame of stream) {
      if (frame.kind !== 'rows') continue;
      await services.replies.hold(frame.bytes ?? 0, async () => {
        for (const text of exporter.page(frame)) await out.write(text);
      });
    }
    const summary = stream.summary() as Summary;
    await exporter.end(summary, out);
    if (summary.incompleteness && !format.hasMessages) out.cutOff();
    else out.end();
  } catch (error) {
    if (!out.hasBegun) throw error;
    out.cutOff(exporter.failed({ type: 'FATAL', text: errorText(error) }, !out.signal.aborted));
  } finally {
    buffer.release();
  }
}

/** Writes one object on each line. The last row is marked `lastrow`, so each row is held until the next arrives. */
class JsonExporter implements Exporter {
  private offset = 0;
  private heldRow: Row | undefined;

  constructor(
    private readonly call: Call,
    private readonly format: Formatter,
  ) {}

  page({ rows }: RowsFrame): string[] {
    return [rows.map((row) => this.swap(row)).join('')];
  }

  end(summary: Summary, out: StreamedReply): Promise<void> {
    const last = this.swap(undefined, '"lastrow":true,') || '{"preview":false,"lastrow":true}\n';
    const text = messageLine(messagesOf(summary)) + last;
    return this.call.services.replies.hold(text.length, () => out.write(text));
  }

  failed(message: Message, mayGiveRows: boolean): string {
    return (mayGiveRows ? this.swap(undefined) : '') + messageLine([message]);
  }

  private swap(next: Row | undefined, more = ''): string {
    const row = this.heldRow;
    this.heldRow = next;
    return row ? `{"preview":false,"offset":${this.offset++},${more}"result":${this.format.object(row)}}\n` : '';
  }
}

function messageLine(messages: readonly Message[]): string {
  return messages.length > 0 ? `${JSON.stringify({ preview: false, messages })}\n` : '';
}

/** Streams rows if their columns are known from the start. Otherwise it buffers them until the search ends. */
class TableExporter implements Exporter {
  private fields: readonly string[] | undefined;

  constructor(
    private readonly call: Call,
    private readonly format: Formatter,
    private readonly buffer: ResultBuffer,
  ) {}

  *page(frame: RowsFrame): Generator<string> {
    const { rows, columns } = frame;
    const { format, buffer } = this;
    if (!this.fields && (format.mode === 'raw' || (format.mode === 'csv' && columns && buffer.count === 0))) {
      this.fields = format.fieldsAmong(columns ?? []);
      yield format.header(this.fields);
    }
    if (this.fields) return yield* format.lines([rows], this.fields);
    buffer.add(frame);
    yield '';
  }

  async end(summary: Summary, out: StreamedReply): Promise<void> {
    const { call, format, buffer } = this;
    if (this.fields) return;
    buffer.setColumns(summary.columns);
    await writeRows(call, out, buffer, format, { from: 0, to: buffer.count }, { messages: messagesOf(summary) });
  }

  failed(): string {
    return '';
  }
}
