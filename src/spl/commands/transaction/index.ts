import { addTime, timeUnit } from '../../../time/relative-time.js';
import { zoneNamed } from '../../../time/zone.js';
import { type Arguments, BOOLEAN, type OptionType, TEXT } from '../../parse/arguments.js';
import { adding } from '../../rows/columns.js';
import { requiring } from '../../rows/required-fields.js';
import type { Row } from '../../rows/row.js';
import { pagesOf } from '../../runtime/run.js';
import type { CommandDefinition } from '../definition.js';
import { Grouping } from './grouping.js';
import { type Marker, parseMarker } from './marker.js';
import { type Rendering, renderTransaction } from './render.js';

/** A positive count. A negative number means no limit. */
const LIMIT: OptionType<number> = {
  expected: 'a whole number',
  read: (text) =>
    /^-\d+$/.test(text) ? Number.POSITIVE_INFINITY : /^0*[1-9]\d*$/.test(text) ? Number(text) : undefined,
};

/** A length of time, read as microseconds. A negative one means no limit. */
const DURATION: OptionType<number> = {
  expected: 'a length of time such as 30s, 5m, 2h or 1d',
  read(text) {
    const [, count, name] = /^(-?\d{1,9})([a-z]*)$/i.exec(text) ?? [];
    const unit = count === undefined ? undefined : timeUnit(name || 's');
    return unit && (count[0] === '-' ? Number.POSITIVE_INFINITY : addTime(0, Number(count), unit, zoneNamed('UTC')));
  },
};

const OPTIONS = {
  maxspan: DURATION,
  maxpause: DURATION,
  maxevents: LIMIT,
  connected: BOOLEAN,
  keepevicted: BOOLEAN,
  keeporphans: BOOLEAN,
  mvlist: TEXT,
  mvraw: BOOLEAN,
  nullstr: TEXT,
  // Accepted but unused: no transaction is evicted to save memory, and a multivalue has no joined form.
  maxopentxn: LIMIT,
  maxopenevents: LIMIT,
  unifyends: BOOLEAN,
  delim: TEXT,
};

const MARKER_NAME = /(startswith|endswith)\s*=/iy;

export const transaction: CommandDefinition = {
  name: 'transaction',
  syntax:
    'transaction [FIELD...] [maxspan=TIME] [maxpause=TIME] [maxevents=N] [startswith=TEST] [endswith=TEST] ' +
    '[connected=BOOL] [keepevicted=BOOL] [keeporphans=BOOL] [mvlist=BOOL|"FIELD..."] [mvraw=BOOL] [nullstr=TEXT]',
  summary: 'Groups events that share the values of some fields into one row each, with a duration and an eventcount.',
  example: '* | transaction session_id startswith=login endswith=logout maxspan=1h',
  parse(args) {
    const options = args.options(OPTIONS);
    const { fields, markers } = parseFieldsAndMarkers(args);
    const { mvlist = 'false', mvraw = false, nullstr = 'NULL' } = options;
    const listsAll = BOOLEAN.read(mvlist);
    const listed = mvlist.split(/[\s,]+/);
    const rendering: Rendering = { isListed: (name) => listsAll ?? listed.includes(name), mvraw, nullstr };
    return {
      kind: 'sequential',
      requiredFields: (after) =>
        [...markers.values()].reduce(
          (required, marker) => requiring(required, marker.requiredFields),
          requiring([...fields, '_time'], after),
        ),
      start: ({ memory }) => ({
        columns: adding(['duration', 'eventcount', 'closed_txn', ...(options.keeporphans ? ['_txn_orphan'] : [])]),
        async *run(input) {
          const grouping = new Grouping(
            {
              fields,
              maxSpan: options.maxspan ?? Number.POSITIVE_INFINITY,
              maxPause: options.maxpause ?? Number.POSITIVE_INFINITY,
              maxEvents: options.maxevents ?? Number.POSITIVE_INFINITY,
              isConnected: options.connected ?? true,
              starts: markers.get('startswith')?.test,
              ends: markers.get('endswith')?.test,
            },
            memory,
          );
          function* finished(isEnd: boolean): Generator<Row> {
            const groups = grouping.takeFinished(isEnd).reverse();
            for (let group = groups.pop(); group; group = groups.pop()) {
              if (group.isWhole || (options.keepevicted && !group.isStray)) yield renderTransaction(group, rendering);
              else if (options.keeporphans) for (const { row } of group.events) yield row.set('_txn_orphan', 1);
              // Frees the rows, which are no longer charged to the memory budget.
              group.events.length = 0;
            }
          }
          for await (const page of input) {
            for (const row of page) grouping.add(row);
            yield* pagesOf(finished(false));
          }
          yield* pagesOf(finished(true));
        },
      }),
    };
  },
};

function parseFieldsAndMarkers(args: Arguments): { fields: string[]; markers: Map<string, Marker> } {
  const fields = new Set<string>();
  const markers = new Map<string, Marker>();
  while (!args.atEnd()) {
    const name = args.cursor.match(MARKER_NAME)?.[1].toLowerCase();
    if (name) markers.set(name, parseMarker(name, args));
    else for (const field of args.required('a field').split(/\s*,\s*/)) fields.add(field);
  }
  return { fields: [...fields], markers };
}
