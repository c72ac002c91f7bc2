// What went into the fixtures of released formats. A change here makes them stale, so only add to it.

const at = (day, second) => new Date(Date.UTC(2026, 2, day) + second * 1000).toISOString();
const lines = (count, make) => Array.from({ length: count }, (_, i) => `${make(i)}\n`).join('');
const user = (i) => (i % 50 === 7 ? 'bob' : `u${i % 9}`);
const trace = (i) => (0x5eed00000000 + i * 7919).toString(16);

export const LOGS = {
  'logs/old.jsonl': lines(1500, (i) =>
    JSON.stringify({ time: at(1, i), level: 'info', user: user(i), msg: 'opened the café', trace: trace(i) }),
  ),
  'logs/access.log': lines(
    1800,
    (i) =>
      `10.0.${i % 4}.${i % 200} - - [05/Mar/2026:${at(5, i).slice(11, 19)} +0100] "GET /items/${i} HTTP/1.1" ${i % 90 ? 200 : 503} ${i}`,
  ),
  'logs/app.log': lines(2000, (i) =>
    i % 100 === 3
      ? `${at(9, i)} ERROR user=${user(i)} key=${'k'.repeat(140)}${i} failed\n\tat shop.Cart.pay(Cart.java:${i})`
      : `${at(9, i)} INFO user=${user(i)} paid order=${i}`,
  ),
};

/** The first ingest saw app.log without these, so the store has a superseded event. */
export const UNFINISHED_BYTES = 6;

const envelope = (event, i) => ({ event, time: 1773500000 + i, host: 'till', index: 'shop', fields: { region: 'eu' } });
export const POSTED = ['sold one', 'sold two'].map(envelope);
/** Acknowledged by the cluster, and not yet in a bucket. */
export const QUEUED = [envelope('sold three', 2)];

export const TOKEN = '11111111-2222-4333-8444-555555555555';
export const EVERY_FIELD = '* | table _time index host source sourcetype region _raw';
