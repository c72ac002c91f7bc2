import { expect, test } from 'vitest';
import { withFinding } from '../../src/alerts/decide.js';
import { alertmanagerBody } from '../../src/alerts/messages.js';

const ALERT = { name: 'a', search: 'x', every: '1s' };
const STATUS = { f: 'firing', c: 'calm', x: 'failed' };

/** Runs an alert once a second, with a letter for each finding. With `delivers`, the outbox is emptied each time. */
function after(alert, letters, delivers = true) {
  let state = { outbox: [] };
  const sent = [...letters].flatMap((letter, i) => {
    const count = Number(letter === 'f');
    const finding = { id: `${i}`, at: i * 1000, status: STATUS[letter], count, rows: count ? [{ n: `${i}` }] : [] };
    state = withFinding({ ...ALERT, ...alert }, delivers ? { ...state, outbox: [] } : state, finding);
    return state.outbox.map((pending) => ({ ...pending.finding, sentAt: i }));
  });
  return delivers ? sent : state.outbox.map(({ finding }) => finding);
}
const told = (...parts) =>
  after(...parts)
    .map(({ sentAt, status, count }) => `${sentAt} ${status} ${count}`)
    .join(', ');

test('a throttle holds new events until it ends, and drops a state that has passed', () => {
  expect(told({ webhook: 'w', throttle: '4s' }, 'fffccc')).toBe('0 firing 1, 4 firing 2');
  expect(told({ webhook: 'w', throttle: '4s', window: '1m' }, 'fffccf')).toBe('0 firing 1, 5 firing 1');
});

test('a failure is told once until the search has worked again', () => {
  expect(told({ webhook: 'w' }, 'xxxcx')).toBe('0 failed 0, 4 failed 0');
});

test('an outbox that cannot be emptied stays small, and counts every event', () => {
  const waiting = after({ webhook: 'w' }, 'fx'.repeat(500), false);
  expect([waiting.length, waiting.reduce((sum, { count }) => sum + count, 0)]).toEqual([10, 500]);
});

test('Alertmanager is reminded of a state despite a throttle, and a failure ends nothing', () => {
  const alert = { ...ALERT, alertmanager: 'm', window: '1m', throttle: '1h' };
  const posts = after(alert, 'cffxcc').map((finding) =>
    alertmanagerBody(alert, finding, 0)
      .map(({ labels, startsAt }) => (startsAt ? '+' : '-') + labels.status)
      .join(' '),
  );
  expect(posts).toEqual(['+firing -failed', '+firing -failed', '+failed', '-failed -firing']);
  expect(after(alert, 'ffc', false).map(({ status }) => status)).toEqual(['firing']);
});
