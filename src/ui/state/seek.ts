/** Moves the selection to the next event of some kind, and leaves the results as they are. */

import { withTerm } from '../../explore/query-edit.js';
import { rowOf, textIn, timeIn, valueIn } from '../../explore/rows.js';
import { quote } from '../../match/cursor.js';
import { termTest } from '../../match/text-match.js';
import { valueTest } from '../../match/value-match.js';
import type { FoundRow, RowPosition } from '../../search/browse/requests.js';
import { rawOf } from '../../search/results/result-page.js';
import { valuesOf } from '../../spl/rows/row.js';
import type { App } from './app.js';
import { Editor } from './editor.js';
import { type ErrorInfo, errorText } from './host.js';

type Direction = 1 | -1;

interface Kind {
  /** As in "no later error". */
  readonly noun: string;
  /** The same test twice: for the rows that are held, and as a term of a search. */
  test(row: FoundRow): boolean;
  readonly term: string;
}

function ofLevels(noun: string, levels: readonly string[]): Kind {
  return { noun, test: (row) => levels.includes(textIn(row, '_level')), term: `_level IN (${levels})` };
}

/** A row of JSON shows `amount=9`, which is not in its text, so such a text is looked for as a field too. */
function withText(text: string): Kind {
  const occurs = termTest(`*${text}*`, false);
  const [, field, value] = /^([\w.{}@-]+)=(.*)$/.exec(text) ?? [];
  const fits = valueTest({ comparison: '=', value: `${value}*`, matchCase: false });
  const hasPair = (row: FoundRow): boolean => field !== undefined && valuesOf(valueIn(row, field)).some(fits);
  return {
    noun: `match of "${text}"`,
    test: (row) => occurs(rawOf(rowOf(row))) || hasPair(row),
    term: field === undefined ? quote(`*${text}*`) : `(${quote(`*${text}*`)} OR ${quote(field)}=${quote(`${value}*`)})`,
  };
}

export const nextError = (app: App, way: Direction): void => seek(app, way, ofLevels('error', ['error', 'fatal']));

export const nextWarning = (app: App, way: Direction): void => seek(app, way, ofLevels('warning', ['warn']));

export function nextFound(app: App, direction: Direction): void {
  if (app.found) seek(app, direction, withText(app.found));
  else askFind(app);
}

export function askFind(app: App): void {
  const answer = (text: string): void => {
    const { pager } = app;
    app.found = text;
    pager?.whenOpen(() => {
      if (text && pager.selected && !withText(text).test(pager.selected)) nextFound(app, pager.isAtEnd ? -1 : 1);
    });
  };
  app.prompt = { label: 'Find', hint: 'then n and N', editor: new Editor(app.found, true), answer, takesEmpty: true };
}

export async function firstRow(
  { searcher }: App,
  request: { query: string; after: RowPosition | undefined; direction: Direction },
  signal?: AbortSignal,
): Promise<FoundRow | undefined> {
  return (await searcher.ask('search', { ...request, limit: 1 }, { signal })).rows[0];
}

function seek(app: App, direction: Direction, kind: Kind): void {
  app.pager?.whenOpen(() => void selectNext(app, direction, kind));
}

/** It wraps around at the end, as a search in an editor does. */
async function selectNext(app: App, direction: Direction, { noun, test, term }: Kind): Promise<void> {
  const { results, pager } = app;
  const selected = pager?.selected;
  if (!results || !pager || !selected || app.sideSearch) return;
  app.isTailing = false;
  const { rows, cursor } = pager;
  const near = (direction === 1 ? rows.slice(cursor.index + 1) : rows.slice(0, cursor.index).reverse()).find(test);
  if (near) return pager.select(near.place);
  const isInSource = pager !== results.pager;
  const sayWrapped = (): void =>
    app.say(direction === 1 ? `No later ${noun}, so this is the first.` : `No earlier ${noun}, so this is the last.`);
  if (!isInSource && !results.outline.isTimeline) {
    const isAllHeld = !pager.hasMore[1] && !pager.hasMore[-1];
    const wrapped = isAllHeld ? (direction === 1 ? rows.find(test) : rows.findLast(test)) : undefined;
    if (!wrapped) return app.say(`There is no ${isAllHeld ? noun : `other ${noun} nearby`}.`);
    pager.select(wrapped.place);
    return sayWrapped();
  }

  const sideSearch = new AbortController();
  app.sideSearch = sideSearch;
  const query = isInSource
    ? `source=${quote(textIn(selected, 'source'))} ${term}`
    : withTerm(results.query, results.outline, term);
  const first = (after?: RowPosition): Promise<FoundRow | undefined> =>
    firstRow(app, { query, after, direction }, sideSearch.signal);
  try {
    // A place in the source view starts with the event's line, where a place in the timeline starts with its time.
    const next = await first(selected.place.with(0, timeIn(selected) ?? selected.place[0]));
    const found = next ?? (await first());
    if (sideSearch.signal.aborted) return;
    if (found) pager.select(isInSource ? found.place.with(0, Number(textIn(found, '_line'))) : found.place);
    if (!found) app.say(`There is no ${noun} among these events.`);
    else if (!next) sayWrapped();
  } catch (error) {
    if (sideSearch.signal.aborted) return;
    app.warn(errorText(error as ErrorInfo));
  }
  app.sideSearch = undefined;
  app.changed();
}
