/** The `[[alert]]` tables of `logidx.toml`. No message here quotes a value, since a URL may be a secret. */

import type * as Valibot from 'valibot';
import { parseAge } from './quantities.js';

export const ALERT_KEYS = ['name', 'search', 'every', 'window', 'when', 'throttle', 'webhook', 'alertmanager'];

export interface AlertTable {
  name: string;
  search: string;
  every: string;
  window?: string;
  when?: 'results' | 'no results';
  throttle?: string;
  webhook?: string;
  alertmanager?: string;
}

export type Alert = Readonly<AlertTable>;

const MAX_ALERTS = 1000;
const MAX_NAME_LENGTH = 200;
const MAX_MILLISECONDS = 366 * 86_400_000;

/** Gives milliseconds. Here a bare "m" is minutes, as in a query. */
export function parseInterval(text: string): number | undefined {
  const milliseconds = (parseAge(text.replace(/(?<=\d ?)m\s*$/, 'min')) ?? 0) / 1000;
  return milliseconds >= 1000 && milliseconds <= MAX_MILLISECONDS ? milliseconds : undefined;
}

export function alertsSchema(v: typeof Valibot): Valibot.GenericSchema<AlertTable[]> {
  const text = v.pipe(v.string('must be text in quotes'), v.nonEmpty('cannot be empty'));
  const textThat = (isUsable: (value: string) => unknown, message: string): Valibot.GenericSchema<string> =>
    v.custom<string>((value) => typeof value === 'string' && Boolean(isUsable(value)), message);
  const interval = textThat(parseInterval, 'must be a length of time from "1s" to "1y", such as "30s", "5m" or "2h"');
  const url = textThat(
    (value) => URL.canParse(value) && /^https?:$/.test(new URL(value).protocol),
    'must be a URL in quotes that starts with https:// or http://',
  );
  const alert = v.pipe(
    v.strictObject(
      {
        name: v.pipe(text, v.maxLength(MAX_NAME_LENGTH, `can have at most ${MAX_NAME_LENGTH} characters`)),
        search: text,
        every: interval,
        window: v.optional(interval),
        when: v.optional(v.picklist(['results', 'no results'], 'must be "results" or "no results"')),
        throttle: v.optional(interval),
        webhook: v.optional(url),
        alertmanager: v.optional(url),
      },
      'must be tables, each headed [[alert]]',
    ),
    v.check(({ webhook, alertmanager }) => Boolean(webhook ?? alertmanager), 'has no "webhook" or "alertmanager"'),
  );
  return v.pipe(
    v.array(alert, 'must be headed [[alert]], in double brackets'),
    v.maxLength(MAX_ALERTS, `can have at most ${MAX_ALERTS} tables`),
    v.check((all) => new Set(all.map(({ name }) => name)).size === all.length, 'has two tables of the same name'),
  );
}
