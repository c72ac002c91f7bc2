/** Prints results as the text of their events. `text` frames are passed on as they are. */

import { printable } from '../../base/text.js';
import type { Labels } from '../../render/labels.js';
import { type Marked, marker } from '../../render/marks.js';
import type { Screen } from '../../render/screen.js';
import type { Frame } from '../../search/api.js';
import { CONTEXT, rawOf } from '../../search/results/result-page.js';
import { MATCHED } from '../../search/scan/added-fields.js';
import { type Row, valuesOf } from '../../spl/rows/row.js';
import type { Printer } from './printer.js';

export interface EventStyle {
  /** What goes before each event: `source:line`, with the source's whole path or its label. */
  readonly origin: 'path' | Labels | 'none';
  readonly marked: Marked;
}

/** The first results wait this long for more, since a later source may need the earlier ones' labels to be longer. */
const GATHERING_MILLISECONDS = 200;
const MAX_GATHERED_FRAMES = 50;

export function eventPrinter({ origin, marked }: EventStyle, screen: Screen): Printer {
  const mark = marker(marked, screen);
  const originOf = (row: Row): string => {
    const [source, line] = [row.get('source'), row.get('_line')];
    if (origin === 'none' || source === undefined) return '';
    const isNeighbour = row.has(CONTEXT);
    // As in grep, a neighbour has dashes where a match has colons.
    const sign = isNeighbour ? '-' : ':';
    const name = origin === 'path' ? source : origin.of(String(source), row.get('host')?.toString(), rawOf(row));
    const place = `${name}${line === undefined ? '' : `${sign}${line}`}`;
    if (!screen.isStyled) return place + sign;
    return screen.paint(isNeighbour ? 'dim' : 'magenta', printable(place)) + (screen.isTerminal ? ' ' : sign);
  };
  const textOf = (row: Row): string => {
    if (!screen.isStyled) return rawOf(row);
    return row.has(CONTEXT) ? screen.paint('dim', printable(rawOf(row))) : mark(rawOf(row), valuesOf(row.get(MATCHED)));
  };
  return async function* (frames) {
    let isFirst = true;
    for await (const frame of typeof origin === 'string' ? frames : learning(frames, origin)) {
      if (frame.kind === 'text') yield frame.text;
      if (frame.kind !== 'rows') continue;
      const lines = frame.rows.map((row) => `${originOf(row)}${textOf(row)}\n`);
      yield (frame.startsGroup && !isFirst ? '--\n' : '') + lines.join('');
      isFirst = false;
    }
  };
}

/** Passes the frames on, once the labels have learnt their sources. */
async function* learning(frames: AsyncIterable<Frame>, labels: Labels): AsyncGenerator<Frame> {
  const iterator = frames[Symbol.asyncIterator]();
  const read = async (): Promise<Frame | undefined> => {
    const frame: Frame | undefined = (await iterator.next()).value;
    for (const row of frame?.kind === 'rows' ? frame.rows : [])
      labels.learn(String(row.get('source') ?? ''), row.get('host')?.toString());
    return frame;
  };
  const gathered: Frame[] = [];
  let next = read();
  await next;
  const timeUp = new Promise<undefined>((resolve) => setTimeout(resolve, GATHERING_MILLISECONDS, undefined).unref());
  // An error is thrown below, after the frames that came before it.
  const soon = (): Promise<Frame | undefined> => Promise.race([next.catch(() => undefined), timeUp]);
  for (let frame = await soon(); frame; frame = gathered.length < MAX_GATHERED_FRAMES ? await soon() : undefined) {
    gathered.push(frame);
    next = read();
  }
  next.catch(() => {});
  yield* gathered;
  for (let frame = await next; frame; frame = await read()) yield frame;
}
