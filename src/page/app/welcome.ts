/** The first screen: what the store holds, and searches to start from. */

import { plural } from '../../base/text.js';
import { quote } from '../../match/cursor.js';
import type { SavedSearch } from '../../search/browse/requests.js';
import { zoneNamed } from '../../time/zone.js';
import { h } from '../draw/dom.js';
import { rangeText } from '../draw/times.js';
import { type Address, fragmentOf } from '../state/address.js';
import type { Api } from '../state/api.js';

const EXAMPLES: readonly SavedSearch[] = [
  { name: 'Every event', query: '*' },
  { name: 'Errors and warnings', query: '_level>=warn' },
  { name: 'Errors over time', query: '_level>=error | timechart count by sourcetype' },
  { name: 'The busiest sources', query: '* | top source' },
];

const KEYS = [
  ['/', 'Edit the query'],
  ['Esc', 'Stop the search'],
  ['↑ ↓', 'Move among events or rows'],
  ['← →', 'Pick bars of a chart: Shift widens, and Enter zooms'],
  ['Back', 'Undo a zoom or a filter'],
];

export async function drawWelcome(api: Api, address: Address, signal: AbortSignal): Promise<HTMLElement> {
  const zone = zoneNamed(address.tz);
  const [overview, saved] = await Promise.all([
    api.ask('overview', null, { signal }),
    api.ask('savedSearches', null, { signal }),
  ]);
  const entry = ({ name, query }: SavedSearch, asked = query): HTMLElement =>
    h('li', {}, h('a', { href: fragmentOf({ ...address, query: asked }) }, name), h('code', { class: 'dim' }, query));
  // Only a query that is written out can be drilled into. One that has tokens needs `savedsearch` to fill them.
  const savedEntry = (search: SavedSearch): HTMLElement =>
    entry(search, search.query.includes('$') ? `| savedsearch ${quote(search.name)}` : undefined);
  return h(
    'div',
    { class: 'card welcome' },
    h('h1', {}, overview.events > 0 ? plural(overview.events, 'event') : 'No events yet'),
    h(
      'p',
      { class: 'dim' },
      overview.events > 0
        ? rangeText(overview, zone)
        : 'Send some with "logidx forward", or check which indexes this token may search.',
    ),
    saved.length > 0 && [h('h2', {}, 'Saved searches'), h('ul', {}, saved.map(savedEntry))],
    h('h2', {}, 'Start with'),
    h(
      'ul',
      {},
      EXAMPLES.map((example) => entry(example)),
    ),
    h('h2', {}, 'Keys'),
    h(
      'ul',
      {},
      KEYS.map(([key, effect]) => h('li', {}, h('span', {}, h('kbd', {}, key)), effect)),
    ),
  );
}
