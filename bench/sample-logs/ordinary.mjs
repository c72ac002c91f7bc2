// An ordinary day: browsing, orders, logins and releases, with the harmless errors that every system has.

import { auth, deploy, frames, ledger, nginx, payments, shop } from './formats.mjs';
import { below, CUSTOMERS, DAY, FIRST_DAY, HOUR, hex, pick, random, SECOND, skewed, timeDuring } from './world.mjs';

const GOODS = ['kettle', 'lamp', 'desk', 'chair', 'rug', 'shelf', 'mirror'];
const PAGES = [
  () => `/products/${100 + skewed(400)}`,
  () => '/',
  () => `/search?q=${pick(GOODS)}`,
  () => '/cart',
  () => '/account/orders',
];
const MISHAPS = [
  { status: 504, reason: 'search timeout' },
  { status: 502, reason: 'connection reset by peer' },
  { status: 500, reason: 'image resize failed' },
];
const PROBES = ['/wp-login.php', '/.env', '/admin', '/.git/config'];
const GUESSED_ACCOUNTS = ['admin', 'test', 'oracle', 'ubuntu', 'postgres'];
const CHANGES = ['Update dependencies', 'Tune the connection pool', 'Add request metrics', 'Shorten the retry delay'];

export function* ordinaryDay(day) {
  for (let i = 0; i < 400; i++) yield* pageView(timeDuring(day), pick(CUSTOMERS));
  // No ordinary order reaches 1,000.00.
  for (let i = 0; i < 72; i++) yield* order(timeDuring(day), pick(CUSTOMERS), 900 + skewed(60_000));
  for (let i = 0; i < 22; i++) yield* stranger(timeDuring(day));
  for (let i = 0; i < 3; i++) yield lockTimeout(timeDuring(day));
  const service = ['shop', 'ledger'][day % 2];
  yield* release(
    FIRST_DAY + day * DAY + 9 * HOUR + below(HOUR),
    service,
    'deploy',
    `${service}-2.${30 + day}.0`,
    pick(CHANGES),
  );
}

export function* pageView(time, customer, mayFail = true) {
  const url = pick(PAGES)();
  const mishap = mayFail && random() < 0.04 ? pick(MISHAPS) : undefined;
  const outcome = mishap ? { msg: 'page failed', reason: mishap.reason } : { msg: 'page served' };
  const duration = mishap ? 1000 + below(4000) : 8 + skewed(400);
  const fields = { user: customer.name, ...outcome, path: url.split('?')[0], duration_ms: duration, trace: hex(12) };
  yield shop(time + duration, mishap ? 'error' : 'info', fields);
  yield nginx(time + duration, customer, `GET ${url}`, mishap?.status ?? 200, mishap ? 157 : 2000 + below(40_000));
}

export function* order(time, customer, cents, { mayFail = true, id = 100_000 + below(900_000) } = {}) {
  const trace = hex(12);
  const total = (cents / 100).toFixed(2);
  const duration = 180 + skewed(900);
  const isDeclined = mayFail && random() < 0.07;
  const charge = { order: id, amount: total, card: { brand: pick(['visa', 'mastercard', 'amex']) }, trace };
  if (isDeclined) {
    yield payments(time + 120, 'error', { msg: 'card declined', ...charge });
  } else {
    yield ledger(time + 90, 'INFO', 'Postings', `posted order=${id} amount=${total} trace=${trace}`);
    yield payments(time + 120, 'info', { msg: 'charge captured', ...charge });
  }
  const msg = isDeclined ? 'card declined' : 'order placed';
  const fields = { user: customer.name, msg, order: id, total, duration_ms: duration, trace };
  yield shop(time + duration, isDeclined ? 'warn' : 'info', fields);
  yield nginx(time + duration, customer, 'POST /checkout', isDeclined ? 402 : 201, 300 + below(200));
}

export function* release(time, service, action, name, change) {
  const login = `Accepted publickey for deploy from 192.0.2.10 port ${32_768 + below(28_000)} ssh2`;
  yield auth(time - 9 * SECOND, `sshd[${1000 + below(60_000)}]`, login);
  yield deploy(time, service, action, name, change);
}

function* stranger(time) {
  const address = `203.0.113.${1 + skewed(250)}`;
  const sshd = `sshd[${1000 + below(60_000)}]`;
  const account = pick(GUESSED_ACCOUNTS);
  const from = `${address} port ${1024 + below(64_000)}`;
  yield auth(time, sshd, `Failed password for invalid user ${account} from ${from} ssh2`);
  yield auth(time + 800, sshd, `Connection closed by invalid user ${account} ${from} [preauth]`);
  if (random() < 0.4)
    yield nginx(time + 3 * SECOND, { address, browser: 'curl/8.5.0' }, `GET ${pick(PROBES)}`, 404, 153);
}

function lockTimeout(time) {
  return ledger(time, 'ERROR', 'Reconciler', `batch=${1000 + below(9000)} will be retried`, [
    'java.sql.SQLTransientException: lock wait timeout exceeded',
    ...frames(
      'com.example.ledger.Accounts.lock(Accounts.java:88)',
      'com.example.ledger.Reconciler.run(Reconciler.java:41)',
      'java.base/java.lang.Thread.run(Thread.java:1583)',
    ),
  ]);
}
