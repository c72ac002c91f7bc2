import fc from 'fast-check';
import { expect, test } from 'vitest';
import { over, runQuery } from '../../support/spl.js';

/** The events are written oldest first, as `time,user,cookie,text`. */
const grouped = (events, options) => over(`_time,user,cookie,_raw / ${events}`, `reverse | transaction ${options}`);
const texts = async (events, options) =>
  (await grouped(events, options)).map(({ _raw }) => _raw.replaceAll('\n', '+')).join(' ');

const VISITS = '1,al,,in / 2,bo,,in / 3,al,,a / 4,al,,out / 5,al,,stray / 10,al,,in / 11,al,,out / 12,,,none';

test.each([
  [VISITS, 'user', 'in in+a+out+stray+in+out'],
  [VISITS, 'user maxpause=2s', 'in+out in in+a+out+stray'],
  [VISITS, 'user maxspan=6', 'stray+in+out in in+a+out'],
  [VISITS, 'user maxevents=4', 'out+stray+in+out in in+a'],
  [VISITS, 'user startswith=in', 'in+out in in+a+out+stray'],
  [VISITS, 'user endswith="out"', 'stray+in+out in+a+out'],
  [VISITS, 'user startswith=(in OR begin) endswith=eval(_raw=="out")', 'in+out in+a+out'],
  [VISITS, 'startswith=_raw="in" endswith="_raw=out" user maxspan=2', 'in+out'],
  [VISITS, 'user startswith=in endswith=out keepevicted=true', 'in+out stray in in+a+out'],
  [VISITS, 'maxpause=2', 'in+out+none in+in+a+out+stray'],
  ['1,al,,[go] / 2,al,,x', 'user startswith="[go]"', '[go]+x'],
  ['1,al,,a / 2,al,c,b / 3,,c,c', 'user cookie', 'a+b+c'],
  ['1,al,c,a / 2,al,d,b', 'user, cookie', 'b a'],
  ['1,al,,a / 2,,c,b', 'user cookie', 'b a'],
  ['1,al,,a / 2,,c,b', 'user cookie connected=false', 'a+b'],
  ['2,al,,b / 1,al,,a', 'user', 'a+b'],
])('%s | transaction %s', async (events, options, expected) => expect(await texts(events, options)).toBe(expected));

test('a transaction has the earliest time, a duration, and the values of all its events', async () => {
  const events = '1.1,al,z,a / 2,al,,b / 3.3,al,y,c';
  expect(await grouped(events, 'user')).toMatchObject([
    { _time: expect.stringContaining('00:00:01.1'), duration: '2.2', eventcount: '3', user: 'al', cookie: ['y', 'z'] },
  ]);
  expect(await grouped(events, 'user mvlist=cookie mvraw=true')).toMatchObject([
    { user: 'al', cookie: ['z', 'NULL', 'y'], _raw: ['a', 'b', 'c'] },
  ]);
});

test('what is unfinished, or in no transaction, is marked', async () => {
  const rows = await grouped(VISITS, 'user startswith=in endswith=out keepevicted=true keeporphans=true');
  expect(rows.map((row) => row.closed_txn ?? `orphan${row._txn_orphan}`)).toEqual(['orphan1', '1', '0', '0', '1']);
});

test('rows in another order are refused where it would matter', () =>
  expect(grouped('2,al,,b / 1,al,,a', 'user maxspan=1h')).rejects.toThrow('newest first'));

test('a group has no limit of events unless one is written', async () => {
  const { rows, warnings } = await runQuery('| makeresults count=1001 | transaction');
  expect(rows.map(({ eventcount }) => eventcount)).toEqual(['1001']);
  expect(warnings).toEqual([]);
});

test('maxpause cuts each key where a plain walk does', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 40 }), async (users) => {
      const groups = [];
      users.forEach((user, time) => {
        const last = groups.findLast((group) => users[group[0]] === user);
        if (last && time - last.at(-1) <= 2) last.push(time);
        else groups.push([time]);
      });
      const events = users.map((user, time) => `${time},${user},,${time}`).join(' / ');
      expect(await texts(events, 'user maxpause=2')).toBe(
        groups
          .reverse()
          .map((group) => group.join('+'))
          .join(' '),
      );
    }),
    { seed: 4 },
  ));
