import { expect, test } from 'vitest';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';

async function expectOnly(query, matching, others) {
  const store = await storeOf([...matching, ...others], { perBucket: 1 });
  for (const scan of [false, true]) {
    const found = await collect(store.search(query, { scan, oldestFirst: true }));
    expect(found.map(({ _raw }) => _raw)).toEqual(matching);
  }
}

const ACCESS =
  '10.0.0.1 - bob [14/Mar/2026:09:00:00 +0000] "GET /a/b.html?q=1 HTTP/1.1" 404 12 "http://x.test/y" "curl/8"';

// biome-ignore format: a table
test.each([
  ['error', ['ERROR', 'error_code', 'my-error', 'level=error', '[error]'], ['errors', 'myerror', 'error404']],
  ['error_code', ['error_code=5', 'my_error_code'], ['error code', 'error-code', 'error_codes']],
  ['10.1.2.3', ['src=10.1.2.3', '10.1.2.3:80', '10.1.2.3.4'], ['10.1.2.30', '110.1.2.3', '3.2.1.10', '10.01.2.3']],
  ['TERM(10.1.2.3)', ['from 10.1.2.3 port', '"10.1.2.3"'], ['src=10.1.2.3', '10.1.2.3:80']],
  ['err*', ['err', 'errors', 'my-error'], ['myerror']],
  ['*rro*', ['myerror', `${'x'.repeat(200)}error`], ['err']],
  ['dead*ef', ['deadbeef', 'dead, brief'], ['deadbee']],
  ['"disk full"', ['DISK Full'], ['disk is full', 'disk fuller', 'disk  full']],
  ['CASE(Error)', ['Error'], ['error']],
  ['"user=bob"', ['user=bob'], ['{"user":"bob"}']],
  ['sshd[24200]', ['sshd[24200]: x'], ['sshd[1]']],
  ['"a|b" "say \\"hi\\""', ['a|b say "hi"'], ['a|b say hi']],
  ['a b OR c', ['a b', 'a c'], ['c', 'a']],
  ['a AND NOT b OR c', ['a', 'a b c'], ['a b', 'c']],
  ['a or b', ['a or b'], ['a', 'b']],
  ['a ```not this``` b', ['a b'], ['a not this']],
  ['user=bob', ['user=BOB', 'user="bob"', '{"user":"bob"}', '{"msg":"as user=bob"}', ACCESS], ['user=bob@x.com', 'USER=bob', 'user=al user=bob']],
  ['user=José', ['{"user":"Jos\\u00e9"}'], ['user=Jose']],
  ['m="say \\"hi\\""', ['m="say \\"hi\\""'], ['m="say"']],
  ['user!=bob', ['user=al'], ['user=bob', 'nobody']],
  ['NOT user=bob', ['user=al', 'bob'], ['user=bob']],
  ['user=*', ['user=al'], ['user= x', 'user']],
  ['n>=10 n<100', ['n=10', 'n=99.5', 'n=1e1'], ['n=9', 'n=100', 'm=50']],
  ['id>9007199254740992', ['{"id":9007199254740993}'], ['{"id":9007199254740992}']],
  ['s IN (a, "b c", 4*)', ['s=A', 's="b c"', 's=404'], ['s=b', 't=a']],
  ['ip=10.0.0.0/8 OR ip="2001:db8::/32"', ['ip=10.200.0.1', 'ip=2001:db8::5'], ['ip=11.0.0.1', 'ip=10', 'ip=2001:db9::5']],
  ['a.b{}.c = x a.b{}.c=y', ['{"a":{"b":[{"c":"x"},{"c":"y"}]}}'], ['{"a":{"b":[{"c":"x"}]}}']],
  ['zone_found=dmz port=80 fa=on', ['zone-found=dmz ip:port=80 2fa=on'], ['zone-found=dmz']],
  ['status=404 method=GET uri_path=/a/b.html root=a file=b.html q=1 referer_domain=http://x.test', [ACCESS], ['404']],
  ['host=WEB* source::test.log index=main sourcetype!=csv', ['any'], []],
  ['index=other OR host=CASE(WEB1)', [], ['any']],
  ['extracted_host=db', ['host=db'], ['db']],
  ['linecount>1 punct="=_"', ['a=b c\nd'], ['a=b c']],
  ['std::vector', ['in std::vector'], ['std vector']],
])('%s', expectOnly);

test('a field that is worked out on demand is there for any command that names it', async () => {
  const store = await storeOf([{ text: 'one\ntwo', seconds: 3 * 3600 }]);
  for (const commands of [
    'where date_hour=3',
    'search linecount=2 | head 1',
    'eval x=punct.date_hour | where x=3 | fields - y',
  ]) {
    expect(await collect(store.search(`* | ${commands}`)), commands).toHaveLength(1);
  }
});

test.each([
  ['a AND', 2],
  ['OR a', 0],
  ['a "b', 2],
  ['a (b', 2],
  ['a b)', 3],
  ['a user=', 6],
  ['a IN ()', 5],
  ['a earliest=soon', 11],
  ['a | ', 4],
  ['a [ERROR]', 2],
  [`${'('.repeat(300)}a`, 201],
])('the error in %j is at offset %d', async (query, offset) => {
  const store = await storeOf([]);
  expect(() => store.search(query)).toThrow(
    expect.objectContaining({ code: 'BAD_QUERY', location: { query, offset } }),
  );
});
