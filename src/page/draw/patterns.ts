/** Lists the kinds of message among a search's events, commonest first. */

import { formatCount, formatShare } from '../../base/text.js';
import type { Pattern } from '../../explore/pattern-term.js';
import { textIn } from '../../explore/rows.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { button, h, withArrowKeys } from './dom.js';
import { withBar } from './table.js';

const VARIES = '<*>';

export function patternIn(row: FoundRow): Pattern {
  return { pattern: textIn(row, 'pattern'), example: textIn(row, 'example') };
}

export function eventsIn(rows: readonly FoundRow[]): number {
  return rows.reduce((sum, row) => sum + Number(textIn(row, 'count')), 0);
}

/** Shares are given only if `isWhole` says that these are all the patterns. */
export function drawPatterns(
  rows: readonly FoundRow[],
  isWhole: boolean,
  choose: (pattern: Pattern, keeps: boolean) => void,
): HTMLElement {
  const [total, most] = [eventsIn(rows), eventsIn(rows.slice(0, 1))];
  const lines = rows.map((row) => {
    const [pattern, count] = [patternIn(row), eventsIn([row])];
    const pieces = pattern.pattern
      .split(VARIES)
      .flatMap((piece, i) => [i > 0 && h('span', { class: 'varies' }, '*'), piece]);
    return h(
      'tr',
      {},
      h('td', { class: 'number measure' }, withBar(formatCount(count), count / most)),
      h('td', { class: 'number dim share' }, isWhole && formatShare(count / total)),
      h(
        'td',
        {},
        button(h('span', {}, pieces), () => choose(pattern, true), {
          class: 'link pattern',
          title: 'Show these events',
        }),
      ),
      h(
        'td',
        { class: 'tools' },
        button('Hide', () => choose(pattern, false), { 'aria-label': `Hide ${pattern.pattern}` }),
      ),
    );
  });
  const headings = [
    h('th', { class: 'number measure' }, 'Events'),
    h('th', { class: 'number share' }, 'Share'),
    h('th', {}, 'Pattern'),
    h('td', { class: 'tools' }),
  ];
  const table = h(
    'table',
    { class: 'data wide patterns' },
    h('thead', {}, h('tr', {}, headings)),
    withArrowKeys(h('tbody', {}, lines), '.pattern'),
  );
  return h('div', { class: 'scrolls' }, table);
}
