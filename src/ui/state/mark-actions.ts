/** The key actions for marks. */

import { plural } from '../../base/text.js';
import { textIn, timeIn } from '../../explore/rows.js';
import { markdownCode, markdownText } from '../../render/markdown.js';
import { isBeyond } from '../../search/browse/position.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { nowMicros } from '../../time/calendar.js';
import { strftime } from '../../time/strftime.js';
import type { App } from './app.js';
import { Editor } from './editor.js';
import { type ErrorInfo, errorText } from './host.js';
import { MarkList } from './marks.js';
import { firstRow } from './seek.js';

export function toggleMark({ marks, selected }: App): void {
  if (selected) marks.set(selected, marks.noteOf(selected) === undefined ? '' : undefined);
}

export function askNote(app: App): void {
  const { marks, selected } = app;
  if (!selected) return;
  const answer = (note: string): void => marks.set(selected, note);
  app.prompt = {
    label: 'Note',
    hint: 'it marks the event',
    editor: new Editor(marks.noteOf(selected)),
    answer,
    takesEmpty: true,
  };
}

export function openMarks(app: App): void {
  if (app.overlay?.kind === 'marks') app.closeOverlays(app.overlays.length - 1);
  else app.overlays.push(new MarkList(app.marks, app));
}

export function nextMark(app: App, direction: 1 | -1): void {
  app.results?.pager.whenOpen(() => void selectNextMark(app, direction));
}

/** Goes to the time of the next or the previous mark. The results need not have the event itself. */
async function selectNextMark(app: App, direction: 1 | -1): Promise<void> {
  const { results } = app;
  const after = results?.pager.selected?.place;
  if (!results?.outline.isTimeline || !after) return;
  try {
    // A mark that is not among the results leads to the row after it, which may be the selected one.
    const above = direction === 1 ? undefined : await firstRow(app, { query: results.query, after, direction });
    const moves = ({ place }: FoundRow): boolean =>
      isBeyond(place, { after, direction }) && (!above || !isBeyond(place, { after: above.place, direction: 1 }));
    const beyond = (await app.marks.events()).filter(moves);
    const row = beyond.at(direction === 1 ? 0 : -1);
    if (row) results.pager.select(row.place);
    else app.say(`There is no ${direction === 1 ? 'later' : 'earlier'} mark.`);
  } catch (error) {
    app.warn(errorText(error as ErrorInfo));
  }
  app.changed();
}

export function askTimelineFile(app: App): void {
  const { overlay, marks, host } = app;
  const rows = (overlay?.kind === 'marks' && overlay.rows?.filter((row) => marks.noteOf(row) !== undefined)) || [];
  if (rows.length === 0) return void app.say('There are no marks to save.');
  const answer = (path: string): void => {
    try {
      host.saveText(path, ['# Timeline', ...rows.map((row) => entryOf(row, app))].join('\n\n').concat('\n'));
      app.say(`Saved ${plural(rows.length, 'mark')} to ${path}.`);
    } catch (error) {
      app.warn(errorText(error as ErrorInfo));
    }
  };
  const name = strftime('timeline-%Y%m%d-%H%M%S.md', nowMicros(), app.zone);
  app.prompt = { label: 'Save the timeline to', hint: 'Markdown', editor: new Editor(name, true), answer };
}

function entryOf(row: FoundRow, { marks, zone }: App): string {
  const time = strftime('%F %T.%3N %:z', timeIn(row) ?? 0, zone);
  const origin = `${textIn(row, 'source')}:${textIn(row, '_line')} on ${textIn(row, 'host')}${row.isCut ? ' (shortened)' : ''}`;
  const title = `## ${time} ${markdownText(marks.noteOf(row) ?? '')}`.trimEnd();
  return [title, markdownText(origin), markdownCode(textIn(row, '_raw'))].join('\n\n');
}
