/** What a search gets from JSON beyond the keys that it lists. */

import { expect, test } from 'vitest';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';

const store = (record) => storeOf([{ text: JSON.stringify(record), sourcetype: 'json' }]);
const URL = '/a?status=200&clientip=198.51.100.6';

test.each(
  Object.entries({
    Traefik: { ClientHost: '192.0.2.1', DownstreamStatus: 503, Duration: 1_500_000, RequestPath: URL },
    Envoy: { response_code: 503, duration: 1.5, path: URL, downstream_remote_address: '192.0.2.1:5018' },
    nginx: { remote_addr: '192.0.2.1', status: '503', request_time: '0.0015', request: `GET ${URL} HTTP/1.1` },
    Caddy: { request: { remote_ip: '192.0.2.1', uri: URL }, duration: 0.0015, status: 503 },
    'Google Cloud': { httpRequest: { requestUrl: URL, status: 503, remoteIp: '192.0.2.1', latency: '0.0015s' } },
  }),
)("%s's JSON answers to the common names", async (_name, record) => {
  const query = 'status=503 clientip=192.0.2.1 response_time=1.5 | table status clientip response_time';
  const rows = await collect((await store(record)).search(query));
  expect(rows).toEqual([{ status: '503', clientip: '192.0.2.1', response_time: '1.5' }]);
});

test.each(['<11>Mar 14 09:00:01 oak shop[7]: lost', '<11>1 2026-03-14T09:00:01Z oak shop - - - lost'])(
  'the priority of %j is a level inside JSON too',
  async (message) => {
    expect(await collect((await store({ message })).search('_level=error'))).toHaveLength(1);
  },
);

test('a section of a Windows event is a field only for a search that names it', async () => {
  const data = "<Data Name='Share'>plans</Data>";
  const xml = `<Event><System><EventID>9</EventID></System><EventData>${data}</EventData></Event>`;
  const text =
    'LogName=Security\nEventCode=4720\nMessage=A user account was created.\n\n' +
    'Subject:\n\tAccount Name:\t\tann\n\nNew Account:\n\tAccount Name:\t\totto\n\nKind:\tlocal\n\tAccount Name:\twren';
  const events = await storeOf([xml, text]);
  expect(await collect(events.search('EventData_Xml=*plans* | table EventData_Xml System_Props_Xml'))).toEqual([
    { EventData_Xml: data, System_Props_Xml: '<EventID>9</EventID>' },
  ]);
  expect(await collect(events.search('Subject_Account_Name=ann | table New_Account_Account_Name'))).toEqual([
    { New_Account_Account_Name: 'otto' },
  ]);
  const listed = (await collect(events.search('*'))).flatMap(Object.keys);
  expect(listed.filter((name) => /_Xml|_Account_Name/.test(name))).toEqual([]);
});
