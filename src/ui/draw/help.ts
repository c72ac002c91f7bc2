/** The hints on the bottom line, and the page of keys. */

import { type Binding, COMMON, type KeyScope, SCOPES } from '../state/keymap.js';
import { cellsIn, filled, fitted, type Pen } from './pen.js';

const COLUMN_WIDTH = 39;
const KEY_WIDTH = 8;

type Hint = readonly [key: string, word: string];

const SEARCH_BAR: readonly Hint[] = [
  ['Enter', 'run it'],
  ['Tab', 'complete'],
  ['↑ ↓ ^R', 'earlier searches'],
  ['Space |', 'add to the last query'],
  ['^A ^E', 'start, end'],
  ['^W ^U ^K', 'cut a word, all, the rest'],
];

const EXTRA_HINTS: Partial<Record<KeyScope, readonly Hint[]>> = {
  events: [
    ['f', 'tail'],
    ['+ -', 'zoom'],
    ['z', 'unfold'],
    ['Tab', 'fields'],
    ['u', 'back'],
    ['s', 'save'],
    ['y', 'copy'],
  ],
  text: [['↑ ↓', 'scroll']],
};

/** Draws as many hints as fit. The last `kept` of them are never left out. */
export function drawHints(hints: readonly Hint[], kept: number, pen: Pen): string {
  const shown = hints.map(([key, word]) => `${pen.paint('bold', key)} ${pen.dim(word)}`);
  while (shown.length > kept && cellsIn(shown.join('  ')) + 1 > pen.width) shown.splice(-kept - 1, 1);
  return ` ${shown.join('  ')}`;
}

export function drawScopeHints(scope: KeyScope, isOverlay: boolean, pen: Pen): string {
  const own = SCOPES[scope].bindings.flatMap(({ shown, hint }): Hint[] => (hint ? [[shown, hint]] : []));
  const extra = EXTRA_HINTS[scope] ?? (isOverlay ? [] : [['u', 'back'] as const, ['Tab', 'next view'] as const]);
  const hints: Hint[] = isOverlay
    ? [...own, ...extra, ['Esc', 'close'], ['?', 'help']]
    : [['/', 'search'], ...own, ...extra, ['?', 'help'], ['q', 'quit']];
  return drawHints(hints, 2, pen);
}

export function helpLines(pen: Pen): string[] {
  const hintsOf = (bindings: readonly Binding[]): Hint[] =>
    bindings.filter(({ help }) => help).map(({ shown, help }) => [shown, help]);
  const sections: [string, readonly Hint[]][] = [
    ...Object.entries(COMMON).map(([title, bindings]): [string, Hint[]] => [title, hintsOf(bindings)]),
    ...Object.values(SCOPES).flatMap(({ title, bindings }): [string, Hint[]][] =>
      title ? [[title, hintsOf(bindings)]] : [],
    ),
    ['Search bar', SEARCH_BAR],
  ];
  const columnCount = Math.min(Math.max(Math.floor(pen.width / COLUMN_WIDTH), 1), 3);
  const columns = Array.from({ length: columnCount }, (): string[] => []);
  for (const [title, hints] of sections) {
    const shortest = columns.reduce((least, column) => (column.length < least.length ? column : least));
    const lines = hints.map(([key, help]) => ` ${pen.paint('cyan', fitted(key, KEY_WIDTH))} ${help}`);
    shortest.push(` ${pen.paint('bold', title)}`, ...lines, '');
  }
  const width = Math.floor(pen.width / columns.length);
  return filled([], Math.max(...columns.map(({ length }) => length)) - 1).map((_, i) =>
    columns.map((column) => fitted(column[i] ?? '', width)).join(''),
  );
}
