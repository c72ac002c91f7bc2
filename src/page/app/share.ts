/** Offers the search as a link or a command, to paste into a ticket. */

import { shellWord } from '../../base/text.js';
import { hasBoundRange } from '../../explore/query-edit.js';
import { button, h } from '../draw/dom.js';
import { warningNotice } from '../draw/notices.js';
import { searchedText } from '../draw/times.js';
import { type Address, fragmentOf } from '../state/address.js';
import { endsWithEvents, withFixedRange } from '../state/moves.js';
import type { Run } from '../state/run.js';

/** `shown` is the address as it is now, with its tab. */
export async function showShare(run: Run, shown: Address): Promise<void> {
  const { outline, overview, zone } = run;
  // A chart runs to the end of its range, so the store's newest event would give it empty rows.
  const isCharted = endsWithEvents(run) && !outline.isTimeline;
  const newest = isCharted ? await run.newestTime().catch(() => undefined) : undefined;
  if (document.querySelector('dialog')) return;
  const fixed = withFixedRange({ address: shown, outline, overview, zone }, newest);
  // The page's own folder, without any parameters or user name that its URL came with.
  const base = new URL('.', location.origin + location.pathname).href;
  const hasHiddenRange = hasBoundRange(shown.query, outline) || outline.hasInnerRange;
  const dialog = h(
    'dialog',
    { class: 'card', 'aria-labelledby': 'share-heading' },
    h('h2', { id: 'share-heading' }, 'Share this search'),
    hasHiddenRange &&
      warningNotice(
        'A link cannot fix a time that is set in a macro, a saved search, brackets or a later command, or beside OR or NOT.',
      ),
    copyable(
      'Link with the times fixed',
      base + fragmentOf(fixed),
      hasHiddenRange
        ? 'A relative time in the query still moves with the clock.'
        : 'For a ticket. It will cover the same period whenever it is opened.',
    ),
    copyable(
      'Link as it is',
      base + fragmentOf(shown),
      `A relative range moves with the clock. It now covers ${searchedText(outline, zone).replace(/^(since|before)/, 'the time $1')}.`,
    ),
    copyable('Command', commandFor(fixed, base), 'Add --format html > report.html for a file to attach.'),
    h('p', { class: 'dim' }, 'None of these holds your token. A reader needs their own.'),
    button('Close', () => dialog.close()),
  );
  dialog.addEventListener('close', () => dialog.remove());
  document.body.appendChild(dialog).showModal();
}

function commandFor({ query, earliest, latest, tz, isOldestFirst }: Address, base: string): string {
  const flags = Object.entries({ server: base.replace(/\/$/, ''), earliest, latest, tz }).flatMap(([name, value]) =>
    value ? [`--${name}=${shellWord(value)}`] : [],
  );
  return [
    'logidx search',
    ...flags,
    ...(isOldestFirst ? ['--oldest-first'] : []),
    ...(query.startsWith('-') ? ['--'] : []),
    shellWord(query),
  ].join(' ');
}

function copyable(label: string, text: string, note: string): HTMLElement {
  const input = h('textarea', { readonly: true, rows: '2', 'aria-label': label });
  input.value = text;
  const copy = async (): Promise<void> => {
    input.select();
    // Browsers give the clipboard only to a page on HTTPS or on this machine.
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    copier.textContent = isCopied ? 'Copied' : 'Press Ctrl-C';
  };
  const copier = button('Copy', () => void copy(), { 'aria-live': 'polite' });
  return h(
    'div',
    { class: 'copyable' },
    h('b', {}, label),
    h('div', { class: 'line' }, input, copier),
    h('p', { class: 'dim' }, note),
  );
}
