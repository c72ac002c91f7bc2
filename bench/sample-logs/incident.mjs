// The incident. A release of the payments service starts to write amounts with a thousands separator, which the
// ledger cannot parse. Only one customer has an order that large, so only he fails, until the release is rolled back.

import { frames, ledger, nginx, payments, shop } from './formats.mjs';
import { order, pageView, release } from './ordinary.mjs';
import { below, hex, MINUTE } from './world.mjs';

const BOB = { name: 'bob', address: '198.51.100.204', browser: 'Mozilla/5.0 (Macintosh) Safari/605.1.15' };
const ORDER = 482_113;
const RELEASE = 'payments-4.18.0';
const START = Date.UTC(2026, 2, 11, 13, 40);
/** The evening before, on the day, and the morning after. */
const BROWSING_MINUTES = [-1085, -1080, 14, 16, 19, 1130];
const ATTEMPT_MINUTES = [22, 23, 25, 31, 44, 58, 77];

export function* incident() {
  const after = (minutes) => START + minutes * MINUTE + below(MINUTE);
  yield* release(after(0), 'payments', 'deploy', RELEASE, 'Format amounts for display, with thousands separators');
  for (const minutes of ATTEMPT_MINUTES) yield* failedOrder(after(minutes));
  yield* release(after(95), 'payments', 'rollback', 'payments-4.17.2', `Revert ${RELEASE}: large orders fail`);
  yield* order(after(108), BOB, 124_900, { mayFail: false, id: ORDER });
  for (const minutes of BROWSING_MINUTES) yield* pageView(after(minutes), BOB, false);
}

function* failedOrder(time) {
  const trace = hex(12);
  yield ledger(time + 40, 'ERROR', 'Postings', `rejected order=${ORDER} client=${RELEASE} trace=${trace}`, [
    'java.lang.NumberFormatException: For input string: "1,249.00"',
    ...frames(
      'java.base/java.lang.Double.parseDouble(Double.java:792)',
      'com.example.ledger.Amount.parse(Amount.java:27)',
      'com.example.ledger.Postings.post(Postings.java:64)',
    ),
  ]);
  yield payments(time + 55, 'error', {
    msg: 'ledger refused the posting',
    order: ORDER,
    upstream: { status: 500 },
    trace,
  });
  yield shop(time + 70, 'error', { user: BOB.name, msg: 'checkout failed', order: ORDER, total: '1249.00', trace });
  yield nginx(time + 70, BOB, 'POST /checkout', 502, 157);
}
