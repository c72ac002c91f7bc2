import { expect, test } from 'vitest';
import { withFinding } from '../../src/alerts/decide.js';
import { alertmanagerBody } from '../../src/alerts/messages.js';
import { RunningAlert } from '../../src/alerts/running-alert.js';
import { eventually, startReceiver } from './support.js';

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

test('a finding that is joined while an earlier one is on its way is posted once', async () => {
  const receiver = await startReceiver();
  const alert = { ...ALERT, webhook: receiver.url };
  const outbox = after(alert, 'f'.repeat(10), false).map((finding) => ({ to: 'webhook', finding }));
  const context = { keeper: { write: async () => {} }, say() {}, warn() {} };
  const running = new RunningAlert({ ...alert, every: '1h' }, { outbox }, context, expect.unreachable);
  running.tick();
  const late = { id: 'late', at: 10_000, status: 'firing', count: 1, rows: [] };
  await running.change((state) => withFinding(alert, state, late));
  await eventually(() => running.state.outbox).toEqual([]);
  expect(receiver.posts.map(({ count }) => count)).toEqual([...Array(9).fill(1), 2]);
});

test("log text in Alertmanager's annotations cannot become a mention or a link", () => {
  const _raw = '<!channel> <https://example.org|click> <@U1> a<b <ann@example.org>';
  const [{ annotations }] = alertmanagerBody(
    ALERT,
    { id: '1', at: 0, status: 'firing', count: 1, rows: [{ _raw }] },
    0,
  );
  expect(annotations.description).toBe('‹!channel> ‹https://example.org|click> ‹@U1> a<b <ann@example.org>');
  expect([annotations.rows.includes('<'), JSON.parse(annotations.rows)]).toEqual([false, [{ _raw }]]);
});
