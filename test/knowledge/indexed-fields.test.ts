import { expect, test } from 'vitest';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';

const RECORD = '{"Workload":"Exchange","RecordType":1,"Operation":"Send"}';

test.each([
  [[['UserId', 'bob']], 1],
  [undefined, 0],
])('a built-in alias finds the indexed fields %j', async (fields, count) => {
  const store = await storeOf([{ text: RECORD, sourcetype: 'o365:management:activity', fields }]);
  for (const scan of [false, true]) expect(await collect(store.search('user=bob', { scan }))).toHaveLength(count);
});
