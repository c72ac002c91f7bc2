import { LogidxError } from '../../../base/errors.js';
import { groupBy } from '../../../base/group-by.js';
import { plural } from '../../../base/text.js';
import { INDEX_NAME } from '../../../config/index-name.js';
import type { EventSink, NewEvent } from '../../../event/new-events.js';
import { MICROS_PER_SECOND } from '../../../time/calendar.js';
import type { Environment } from '../../command.js';
import { BOOLEAN, type OptionType, oneOf, TEXT } from '../../parse/arguments.js';
import { requiringAll } from '../../rows/required-fields.js';
import { fromValues, type Pages, type Row, setField } from '../../rows/row.js';
import { RowBuffer } from '../../runtime/row-buffer.js';
import type { CommandDefinition } from '../definition.js';
import { EventMaker } from './event-maker.js';

/** A batch is one commit, and one message to the server. */
const MAX_BATCH_LENGTH = 4 * 1024 * 1024;
const MAX_BATCH_EVENTS = 40_000;

const INDEX: OptionType<string> = {
  expected: 'a name of up to 80 letters, digits, "-" and "_" that starts with neither sign',
  read: (text) => (INDEX_NAME.test(text.toLowerCase()) ? text.toLowerCase() : undefined),
};

export const collect: CommandDefinition = {
  name: 'collect',
  aliases: ['stash', 'summaryindex', 'sumindex'],
  syntax:
    'collect [index=summary] [source=collect] [sourcetype=stash] [host=] [marker="TEXT"] [addtime=t] [addinfo=t] [timeformat=] [output_format=raw|hec] [testmode=f]',
  summary: 'Stores the rows as events in an index, and passes them on.',
  example: 'error | timechart span=1h count | collect index=summary marker="report=hourly_errors"',
  parse(args) {
    const start = args.cursor.mark();
    const options = args.options({
      index: INDEX,
      source: TEXT,
      sourcetype: TEXT,
      host: TEXT,
      marker: TEXT,
      addtime: BOOLEAN,
      addinfo: BOOLEAN,
      timeformat: TEXT,
      output_format: oneOf('raw', 'hec'),
      testmode: BOOLEAN,
      spool: BOOLEAN,
      file: TEXT,
      uselb: BOOLEAN,
      run_in_preview: BOOLEAN,
    });
    args.end();
    const { index = 'summary', testmode } = options;
    if (options.spool === false)
      args.fail('collect cannot write a file in place of the index.', start, 'Use testmode=t, and save the output. ');
    return {
      kind: 'sequential',
      writes: !testmode,
      collectsInto: testmode ? undefined : index,
      requiredFields: requiringAll,
      start(environment) {
        const maker = new EventMaker(options, environment);
        if (!testmode) return { run: (input) => collected(input, index, maker, environment) };
        return {
          columns: () => undefined,
          async *run(input) {
            for await (const page of input) yield page.map((row) => previewOf(maker.eventOf(row), index));
          },
        };
      },
    };
  },
};

/** Every event is made before any is stored, so a search or a row that fails leaves nothing behind. */
async function* collected(input: Pages, index: string, maker: EventMaker, environment: Environment): Pages {
  const sink = await environment.store.sinkFor(index);
  yield* RowBuffer.over(input, environment.memory, async function* (rows) {
    const events = new RowBuffer(environment.memory);
    try {
      for (const page of rows.pages()) {
        for (const row of page) events.add(new Map([['event', JSON.stringify(maker.eventOf(row))]]));
        await environment.pause();
      }
      await store(events, index, sink, environment);
    } finally {
      events.close();
    }
    yield* rows.pages();
  });
}

async function store(buffer: RowBuffer, index: string, sink: EventSink, environment: Environment): Promise<void> {
  let stored = 0;
  try {
    for (const events of batchesOf(buffer)) {
      await sink.add({ index, events });
      stored += events.length;
      await environment.pause();
    }
  } catch (error) {
    if (!(error instanceof LogidxError) || stored === 0) throw error;
    throw new LogidxError(error.code, {
      message: `collect stopped after it had stored ${plural(stored, 'event')}. ${error.message}`,
      remedy: `${error.remedy} Delete those events first, or they will be stored twice.`,
      cause: error,
    });
  }
  await sink.finish?.(index);
}

function* batchesOf(buffer: RowBuffer): Generator<NewEvent[]> {
  let batch: NewEvent[] = [];
  let length = 0;
  for (const row of buffer.rows()) {
    const json = row.get('event') as string;
    length += json.length;
    if (batch.push(JSON.parse(json)) < MAX_BATCH_EVENTS && length < MAX_BATCH_LENGTH) continue;
    yield batch;
    [batch, length] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

function previewOf({ text, time, labels: { fields = [], ...labels } }: NewEvent, index: string): Row {
  const row: Row = new Map(Object.entries({ _time: time / MICROS_PER_SECOND, _raw: text, index, ...labels }));
  for (const [name, pairs] of groupBy(fields, ([name]) => name))
    setField(row, name, fromValues(pairs.map(([, value]) => value)));
  return row;
}
