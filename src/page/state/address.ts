/** A search as the page's URL holds it. It is in the fragment, which reaches no proxy's log. The token is never there. */

import { machineZoneName } from '../../time/zone.js';

export const TABS = ['results', 'patterns', 'buckets'] as const;
export type Tab = (typeof TABS)[number];

export interface Address {
  /** Empty on the first screen. */
  readonly query: string;
  readonly earliest?: string;
  readonly latest?: string;
  /** Always named, so that a link means the same to a reader in another zone. */
  readonly tz: string;
  readonly tab: Tab;
  readonly isOldestFirst: boolean;
  /** Whether the patterns cover every event, and not only the newest. */
  readonly coversAll: boolean;
}

export function addressIn(fragment: string): Address {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ''));
  const given = (name: string): string | undefined => parameters.get(name)?.trim() || undefined;
  const tz = given('tz') ?? 'local';
  return {
    query: given('q') ?? '',
    earliest: given('earliest'),
    latest: given('latest'),
    tz: tz === 'local' ? machineZoneName() : tz,
    tab: TABS.find((tab) => tab === given('view')) ?? 'results',
    isOldestFirst: given('order') === 'oldest',
    coversAll: given('sample') === 'all',
  };
}

/** The zone comes last, since a ticket's markup would take a closing `*` or `.` of the query for its own. */
export function fragmentOf({ query, earliest, latest, tz, tab, isOldestFirst, coversAll }: Address): string {
  const parameters = {
    q: query,
    earliest,
    latest,
    view: tab !== 'results' && tab,
    order: isOldestFirst && 'oldest',
    sample: coversAll && 'all',
    tz,
  };
  const given = Object.entries(parameters).filter((pair): pair is [string, string] => Boolean(pair[1]));
  const encoded = new URLSearchParams(given).toString();
  return `#${encoded.replaceAll('*', '%2A').replaceAll('%3A', ':').replaceAll('%2F', '/')}`;
}

/** Whether two addresses differ only in how the same results are looked at. */
export function isSameSearch(a: Address, b: Address): boolean {
  return fragmentOf({ ...a, tab: b.tab, coversAll: b.coversAll }) === fragmentOf(b);
}
