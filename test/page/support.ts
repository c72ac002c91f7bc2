/** The logs that the page's and the report's tests search. */

import { mkdirSync, readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { logidx } from '../support/cli.js';
import { asText } from '../support/scratch.js';

export const START = Date.UTC(2026, 2, 14);

/** One a minute, for ten hours. Every tenth is an error. */
export const EVENTS = Array.from({ length: 600 }, (_, n) => ({
  n,
  time: START + n * 60_000,
  user: ['ann', 'bob', 'cy'][n % 3],
  isError: n % 10 === 0,
}));

export const HOSTILE =
  '</script><script>window.hacked=1</script><!-- <img src=//example.invalid/a onerror=window.hacked=2> &amp; $&';
export const HOSTILE_FIELD = '<img src=x onerror=window.hacked=3>';
export const LONG_VALUE = `${'long '.repeat(4000)}end`;

const SETTINGS = `[searches]
"by user" = 'index=main error | stats count by user'
hourly = 'index=main | timechart span=1h count by user'
needy = 'user=$who$'
writer = '| makeresults | outputlookup saved'
`;

export function fillStore(cwd: string): void {
  const lines = EVENTS.map(({ n, time, user, isError }) => {
    const said = isError ? 'level=error msg="payment failed"' : 'level=info msg="page served"';
    return `${new Date(time).toISOString()} ${said} user=${user} n=${n}`;
  });
  const odd = [
    { time: '2026-03-13T00:00:00Z', msg: `hostile ${HOSTILE}`, [HOSTILE_FIELD]: HOSTILE },
    { time: '2026-03-13T00:00:01Z', msg: 'lengthy', body: LONG_VALUE },
  ];
  const logs = {
    main: asText(lines),
    odd: asText(odd.map((event) => JSON.stringify(event))),
    broken: '2026-03-12T00:00:00Z casualty\n',
  };
  for (const [index, text] of Object.entries(logs)) {
    writeFileSync(join(cwd, `${index}.log`), text);
    expect(logidx(cwd, ['ingest', `${index}.log`, '--index', index]).status).toBe(0);
  }
  mkdirSync(join(cwd, '.logidx/lookups'), { recursive: true });
  writeFileSync(join(cwd, '.logidx/logidx.toml'), SETTINGS);
  const journals = readdirSync(join(cwd, '.logidx'), { recursive: true }).filter((path) =>
    /broken.*journal/.test(path),
  );
  expect(journals).toHaveLength(1);
  truncateSync(join(cwd, '.logidx', journals[0]), 10);
}
