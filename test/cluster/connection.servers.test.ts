import './timers.js';
import { expect, onTestFinished, test } from 'vitest';
import { Lease } from '../../src/cluster/membership/lease.js';
import { Connection } from '../../src/cluster/nats/connection.js';
import { startNats } from '../support/nats.mjs';
import { shortOrSoak } from '../support/soak.js';
import { SLOWLY } from './support.js';

async function openLinks(count) {
  const nats = await startNats();
  onTestFinished(() => nats.stop());
  const links = await Promise.all(Array.from({ length: count }, () => Connection.open(nats.url)));
  onTestFinished(() => Promise.all(links.map((link) => link.connection.close())));
  return links;
}

test('nodes that make a stream together, or find it half made, can all use it at once', async () => {
  const [watcher, ...makers] = await openLinks(6);
  // About one round in fifteen meets the race.
  for (let round = 0; round < shortOrSoak(60, 300); round++) {
    const name = `S${round}`;
    const use = async (link) => {
      await link.streams.getMessage(name, { seq: 1, next_by_subj: `s${round}.*` });
      await link.js.publish(`s${round}.a`, 'hello');
    };
    const make = (link) => link.ensureStream({ name, subjects: [`s${round}.*`] }, 1);
    const find = async (link) => (await link.streamInfo(name)) ?? find(link);
    await Promise.all([
      ...makers.map((link) => make(link).then(() => use(link))),
      find(watcher).then(() => use(watcher)),
    ]);
    expect((await watcher.streamInfo(name)).state).toMatchObject({ messages: 6, last_seq: 6 });
  }
});

test("another program's stream on the same subjects is refused, and gets no message", async () => {
  const [link] = await openLinks(1);
  await link.streams.add({ name: 'THEIRS', subjects: ['logidx.>'] });
  await expect(link.ensureStream({ name: 'OURS', subjects: ['logidx.a.*'] }, 1)).rejects.toMatchObject({
    message: expect.stringMatching(/subjects overlap/),
    remedy: expect.stringMatching(/account of its own/),
  });
  expect((await link.streams.info('THEIRS')).state.messages).toBe(0);
});

test('one of the nodes that start together has the lease, until it stops renewing it', async () => {
  const links = await openLinks(3);
  await Promise.all(links.map((link) => Lease.ensure(link, 1)));
  const leases = links.map((link, i) => new Lease(link, 'upkeep', `node${i}`));
  const claimAll = () => Promise.all(leases.map((lease) => lease.claim()));
  const claims = await claimAll();
  expect(claims.filter(Boolean)).toHaveLength(1);
  expect(await claimAll()).toEqual(claims);

  const [holder, other] = [leases[claims.indexOf(true)], leases[claims.indexOf(false)]];
  await expect.poll(() => other.claim(), SLOWLY).toBe(true);
  expect(await holder.claim()).toBe(false);
});
