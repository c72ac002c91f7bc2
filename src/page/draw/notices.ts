/** Shows errors, warnings and hints. */

import type { ErrorBody, QueryLocation } from '../../base/errors.js';
import { type Child, h } from './dom.js';

/** A long query is shown only this far on each side of the error. */
const CONTEXT_CHARACTERS = 200;

export function notice(kind: 'error' | 'warning' | 'hint', heading: string, ...details: readonly Child[]): HTMLElement {
  const role = kind === 'error' ? 'alert' : undefined;
  return h('div', { class: `notice ${kind}`, role }, h('p', { class: 'heading' }, heading), details);
}

export function failureNotice({ message, remedy, location }: ErrorBody, lead = ''): HTMLElement {
  return notice('error', lead + message, location && pointAt(location), remedy && h('p', {}, remedy));
}

export function warningNotice(text: string): HTMLElement {
  return notice('warning', `Warning: ${text}`);
}

/** Says that there are no results, which is known only if all was read. */
export function emptyText(isWhole: boolean): HTMLElement {
  const text = isWhole ? 'No results.' : 'Nothing was found in the part that could be read. The rest may have results.';
  return h('p', { class: 'empty' }, text);
}

function pointAt({ query, offset }: QueryLocation): HTMLElement {
  const [before, rest] = [query.slice(0, offset), query.slice(offset)];
  const [word] = /^\S{0,40}/u.exec(rest) as RegExpExecArray;
  const after = rest.slice(word.length);
  const lines = before.split('\n');
  const place = `${query.includes('\n') ? `line ${lines.length}, ` : ''}column ${[...lines[lines.length - 1]].length + 1}`;
  return h(
    'pre',
    {},
    before.length > CONTEXT_CHARACTERS ? `…${before.slice(-CONTEXT_CHARACTERS)}` : before,
    h('mark', {}, word || ' '),
    after.length > CONTEXT_CHARACTERS ? `${after.slice(0, CONTEXT_CHARACTERS)}…` : after,
    h('span', { class: 'dim' }, `   (${place})`),
  );
}
