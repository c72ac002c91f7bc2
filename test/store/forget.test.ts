import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportEvents } from '../../src/admin/export.js';
import { findSources, forget } from '../../src/admin/forget.js';
import { Selection } from '../../src/admin/selection.js';
import { importStore } from '../../src/admin/share/import.js';
import { open } from '../../src/index.js';
import { allRaw, asText, logLines, scratch } from '../support/scratch.js';

const forgetNow = async ({ folder }, log) => forget(folder, [log], await findSources(folder, [log]));

test("forget leaves the store's own events that were forgotten once and then imported", async () => {
  const lines = logLines('app', 0, 3);
  const folder = scratch({ 'app.log': asText(lines) });
  const [log, tar] = ['app.log', 'kept.tar'].map((name) => join(folder, name));
  const store = await open(join(folder, 'store'));
  await store.ingest(log);
  await exportEvents(await Selection.of({ store: store.folder }, { query: '*' }), tar);
  await forgetNow(store, log);
  await importStore(store.folder, tar);
  await store.ingest(log);
  expect(await forgetNow(store, log)).toMatchObject({ events: 3 });
  expect(await allRaw(store)).toEqual(lines);
});
