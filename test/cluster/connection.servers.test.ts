import './timers.js';
import { expect, onTestFinished, test } from 'vitest';
import { Lease } from '../../src/cluster/membership/lease.js';
import { Connection } from '../../src/cluster/nats/connection.js';
import { startNats } from '../support/nats.mjs';
import { shortOrSoak } from '../support/soak.js';
import { SLOWLY } from './support.js';

async function openConnections(count) {
  const nats = await startNats();
  onTestFinished(() => nats.stop());
  const connections = await Promise.all(Array.from({ length: count }, () => Connection.open(nats.url)));
  onTestFinished(() => Promise.all(connections.map(({ connection }) => connection.close())));
  return connections;
}

test('nodes that make a stream together, or find it half made, can all use it at once', async () => {
  const [watcher, ...makers] = await openConnections(6);
  // About one round in fifteen meets the race.
  for (let round = 0; round < shortOrSoak(60, 300); round++) {
    const name = `S${round}`;
    const use = async (nats) => {
      await nats.streams.getMessage(name, { seq: 1, next_by_subj: `s${round}.*` });
      await nats.js.publish(`s${round}.a`, 'hello');
    };
    const make = (nats) => nats.ensureStream({ name, subjects: [`s${round}.*`] }, 1);
    const find = async (nats) => (await nats.streamInfo(name)) ?? find(nats);
    await Promise.all([
      ...makers.map((nats) => make(nats).then(() => use(nats))),
      find(watcher).then(() => use(watcher)),
    ]);
    expect((await watcher.streamInfo(name)).state).toMatchObject({ messages: 6, last_seq: 6 });
  }
});

test("another program's stream on the same subjects is refused, and gets no message", async () => {
  const [nats] = await openConnections(1);
  await nats.streams.add({ name: 'THEIRS', subjects: ['logidx.>'] });
  await expect(nats.ensureStream({ name: 'OURS', subjects: ['logidx.a.*'] }, 1)).rejects.toMatchObject({
    message: expect.stringMatching(/subjects overlap/),
    remedy: expect.stringMatching(/account of its own/),
  });
  expect((await nats.streams.info('THEIRS')).state.messages).toBe(0);
});

test('one of the nodes that start together has the lease, until it stops renewing it', async () => {
  const connections = await openConnections(3);
  await Promise.all(connections.map((nats) => Lease.ensure(nats, 1)));
  const leases = connections.map((nats, i) => new Lease(nats, 'upkeep', `node${i}`));
  const claimAll = () => Promise.all(leases.map((lease) => lease.claim()));
  const claims = await claimAll();
  expect(claims.filter(Boolean)).toHaveLength(1);
  expect(await claimAll()).toEqual(claims);

  const [holder, other] = [leases[claims.indexOf(true)], leases[claims.indexOf(false)]];
  await expect.poll(() => other.claim(), SLOWLY).toBe(true);
  expect(await holder.claim()).toBe(false);
});
