/** Draws events, a line or so each. An event unfolds into its whole text and its fields. */

import { plural } from '../../base/text.js';
import { fieldsBesideHeadline } from '../../explore/json-fields.js';
import { prettyJson } from '../../explore/pretty-json.js';
import { canGroupBy, type FieldValue } from '../../explore/query-edit.js';
import { textIn, timeIn, valueIn } from '../../explore/rows.js';
import { splitter } from '../../render/marks.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { textOf, valuesOf } from '../../spl/rows/row.js';
import { strftime } from '../../time/strftime.js';
import type { Zone } from '../../time/zone.js';
import { failureOf } from '../state/api.js';
import { button, type Child, fill, h, isSelecting, withArrowKeys } from './dom.js';
import { failureNotice } from './notices.js';

/** A report has none of these. */
export interface EventActions {
  filter(value: FieldValue, keeps: boolean): void;
  showTop(field: string): void;
  showAround(time: number): void;
  whole(row: FoundRow): Promise<FoundRow>;
}

const MAX_LINE_CHARACTERS = 600;
const LEVELS = ['fatal', 'error', 'warn', 'info', 'debug', 'trace'];
/** These say where the event is from, and are listed after its own fields. */
const ORIGIN_FIELDS = ['_level', 'host', 'source', 'sourcetype', 'index', '_line'];

export class EventList {
  readonly element = withArrowKeys(h('div', { class: 'events' }), 'summary');
  private readonly split: (text: string) => string[];

  constructor(
    wantedTexts: readonly string[],
    private readonly zone: Zone,
    private readonly actions?: EventActions,
  ) {
    this.split = splitter(wantedTexts);
  }

  draw(row: FoundRow): HTMLElement {
    const time = timeIn(row);
    const level = LEVELS.find((name) => name === valueIn(row, '_level'));
    const source = textIn(row, 'source');
    const summary = h(
      'summary',
      {},
      h('time', {}, time !== undefined && strftime('%F %T.%3N', time, this.zone)),
      h('span', { class: 'level' }, level),
      h('span', { class: 'origin' }, source.split(/[\\/]/).at(-1)),
      h('span', { class: 'text' }, this.line(row)),
    );
    summary.addEventListener('click', (event) => event.detail > 0 && isSelecting() && event.preventDefault());
    const event = h('details', { class: `event ${level ?? ''}` }, summary);
    event.addEventListener('toggle', () => void this.unfold(event, row), { once: true });
    return event;
  }

  private marked(text: string): Child[] {
    return this.split(text).map((piece, i) => (i % 2 === 0 ? piece : h('mark', {}, piece)));
  }

  /** The time has a column of its own, and JSON shows its message first. */
  private line(row: FoundRow): Child[] {
    const { stamp, headline } = row;
    const raw = textIn(row, '_raw');
    if (headline || raw === '') {
      const pairs = fieldsBesideHeadline(row).map(([name, value]) => `${name}=${textOf(value)}`);
      const shortened = (texts: readonly string[]): Child[] => this.marked(cut(texts.join(' ').replaceAll('\n', ' ')));
      return [
        ...shortened(headline ?? []),
        headline?.length ? '  ' : '',
        h('span', { class: 'dim' }, shortened(pairs)),
      ];
    }
    const [first, ...others] = (stamp ? raw.slice(0, stamp[0]) + raw.slice(stamp[1]) : raw).split(/\r?\n/);
    return [
      ...this.marked(cut(first)),
      others.length > 0 && h('span', { class: 'lines' }, `+${plural(others.length, 'line')}`),
    ];
  }

  private async unfold(event: HTMLElement, shortened: FoundRow): Promise<void> {
    const { actions } = this;
    const detail = event.appendChild(h('div', { class: 'detail' }, 'Loading…'));
    try {
      const row = (await actions?.whole(shortened)) ?? shortened;
      const [raw, time] = [textIn(row, '_raw'), timeIn(row)];
      fill(
        detail,
        raw && h('pre', {}, this.marked(prettyJson(raw) ?? raw)),
        h('table', { class: 'fields' }, h('tbody', {}, this.fieldRows(row))),
        actions && time !== undefined && button('Show all events around this time', () => actions.showAround(time)),
      );
    } catch (error) {
      fill(detail, failureNotice(failureOf(error)));
    }
  }

  private fieldRows({ fields }: FoundRow): HTMLElement[] {
    const { actions } = this;
    const rank = (name: string): number => ORIGIN_FIELDS.indexOf(name);
    return fields
      .filter(([name]) => name !== '_raw' && name !== '_time')
      .sort(([a], [b]) => rank(a) - rank(b))
      .flatMap(([field, values]) =>
        valuesOf(values).map((value) => {
          const tool = (label: string, title: string, action: () => void): HTMLElement =>
            button(label, action, { title, 'aria-label': title });
          const pair = cut(`${field}=${value}`);
          const tools = actions && [
            tool('+', `Include ${pair}`, () => actions.filter({ field, value }, true)),
            tool('−', `Exclude ${pair}`, () => actions.filter({ field, value }, false)),
            canGroupBy(field) && tool('top', `Top values of ${field}`, () => actions.showTop(field)),
          ];
          return h(
            'tr',
            {},
            tools && h('td', { class: 'tools' }, tools),
            h('th', { scope: 'row' }, field),
            h('td', {}, value),
          );
        }),
      );
  }
}

function cut(text: string): string {
  return text.length > MAX_LINE_CHARACTERS ? `${text.slice(0, MAX_LINE_CHARACTERS)}…` : text;
}
