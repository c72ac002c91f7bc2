import { expect, test } from 'vitest';
import { serveHere } from './in-process.js';
import { TOKEN } from './support.js';
import { all } from './xml.js';

const JOBS = '/services/search/v2/jobs';

test("with no output_mode, a login and a job are in the XML that Splunk's Python SDK reads", async () => {
  const server = await serveHere();
  await server.post([{ event: 'one' }, { event: 'two' }]);
  const logIn = (password) => server.form('/services/auth/login', { password }, { asIs: true, token: null });
  expect(all(await logIn('wrong'), 'response/messages/msg=WARN')).toEqual(['Login failed']);
  const [token] = all(await logIn(TOKEN), 'response/sessionKey');
  const as = { asIs: true, token };
  const info = await server.call('/services/server/info', as);
  expect(all(info, 'feed/entry/content/s:dict/s:key=version')).toEqual(['9.4.0']);

  const search = 'search * | where "<a>"!="&"';
  const [sid] = all(await server.form(JOBS, { search, exec_mode: 'blocking', max_count: 1 }, as), 'response/sid');
  const job = await server.call(`/servicesNS/nobody/search/search/v2/jobs/${sid}/`, as);
  const key = (name) => all(job, `entry/content/s:dict/s:key=${name}`);
  expect(all(job, 'entry/title')).toEqual([search]);
  expect(['isDone', 'isFailed', 'resultCount', 'eai:acl/s:dict/s:key=app'].flatMap(key)).toEqual([
    '1',
    '0',
    '1',
    'search',
  ]);
  expect(key('messages/s:dict/s:key=warn/s:list/s:item')).toEqual([expect.stringContaining('max_count')]);
  expect(all(await server.call(JOBS, as), 'feed/entry/content/s:dict/s:key=sid')).toEqual([sid]);

  const refused = (output_mode) => server.form(JOBS, { search: '* | statz', output_mode }, as);
  expect(all(await refused('csv'), 'response/messages/msg=FATAL')[0]).toMatch(/statz/);
  expect((await refused('json_rows')).json.messages[0].text).toMatch(/statz/);
});

test('results in XML hold any text as text', async () => {
  const server = await serveHere();
  await server.post([{ event: '</v> & "q" \x1b[0m\r\n]]>', fields: { 'a"<b': ['1', '2'] } }]);
  for (const path of [JOBS, `${JOBS}/export`]) {
    const reply = await server.form(path, { search: '* | table _raw a*', exec_mode: 'oneshot' }, { asIs: true });
    expect(all(reply, 'results/meta/fieldOrder/field')).toEqual(['_raw', 'a"<b']);
    expect(all(reply, 'results/result=0/field=_raw/v')).toEqual(['</v> & "q" \\u001b[0m\r\n]]>']);
    expect(all(reply, 'results/result/field=a"<b/value/text')).toEqual(['1', '2']);
  }
});
