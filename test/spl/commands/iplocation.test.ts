import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { open } from '../../../src/index.js';
import { logidx } from '../../support/cli.js';
import { mmdb, PLACES } from '../../support/mmdb.js';
import { onPosix } from '../../support/posix.js';
import { asText, scratch, storeWith } from '../../support/scratch.js';
import { runQuery } from '../../support/spl.js';
import { gives, refuses } from './table.js';

const CITY = { 'lookups/GeoLite2-City.mmdb': mmdb(PLACES) };
const within = (files) => ({ store: storeWith(files) });

test.each([
  ['ip / 192.0.2.9', 'ip', 'ip,City,Country,Region,lat,lon / 192.0.2.9,Munich,Germany,Bavaria,48.13740,11.57550'],
  [
    'ip / 192.0.2.9',
    'ip allfields=t prefix=a_ | table a_Con* a_M* a_T*',
    'a_Continent,a_MetroCode,a_Timezone / Europe,7,Europe/Berlin',
  ],
  ['ip / 192.0.2.9', 'lang=de ip | table City Country', 'City,Country / München,Deutschland'],
  ['ip / 192.0.2.9', 'lang=es,de ip | table City Country', 'City,Country / München,Alemania'],
  ['ip / 192.0.2.9', 'lang=code ip | table City Country Region', 'City,Country,Region / Munich,DE,BY'],
  ['ip / 2001:db8::1 / ::ffff:192.0.2.1 / 192.0.2.0/24', 'ip | table City', 'City / Osaka / Munich / Munich'],
  ['ip / 198.51.100.1', 'ip | stats count by City Country lat', 'City,Country,lat,count / ,Chile,-33.50000,1'],
  [
    'ip / 10.0.0.1 / 192.0.2.999 / 192.0.2.1x / 192.0.2 / x',
    'ip | stats count count(Country)',
    'count,count(Country) / 5,0',
  ],
  ['ip / 192.0.2.1 10.0.0.1 2001:db8::2', 'x | makemv ip | iplocation ip | table Country', 'Country / Germany;Japan'],
])('%s | iplocation %s', (csv, commands, expected) => gives(csv, `iplocation ${commands}`, expected, within(CITY)));

test('reads flat records, and finds no IPv6 address in a database of IPv4', () => {
  const flat = {
    '32.0.0.0/8': { city: 'Lyon', country_code: 'FR', state1: 'Rhône', latitude: 45.75, longitude: 4.85 },
  };
  const options = within({ 'lookups/places.mmdb': mmdb(flat, { version: 4, type: 'city ipv4' }) });
  return gives(
    'ip / 32.1.13.184 / 2001:db8::1',
    'iplocation ip | fields - ip',
    'City,Country,Region,lat,lon / Lyon,FR,Rhône,45.75000,4.85000 / ,,,,',
    options,
  );
});

test("prefers a city's database, and the latest", () => {
  const named = (city) => mmdb({ '192.0.2.0/24': { city: { names: { en: city } } } }, { type: 'DBIP-City-Lite' });
  const names = ['dbip-city-lite-2026-01', 'dbip-city-lite-2026-02', 'dbip-country-lite-2026-03', 'other-asn'];
  const options = within(Object.fromEntries(names.map((name) => [`lookups/${name}.mmdb`, named(name)])));
  return gives('ip / 192.0.2.1', 'iplocation ip | table City', 'City / dbip-city-lite-2026-02', options);
});

test.each([
  [{}, /needs a location database.*lookups.*LOGIDX_GEOIP/],
  [{ 'lookups/a.mmdb': 'not a database' }, /a\.mmdb cannot be read as a location database/],
  [{ 'lookups/a.mmdb': '' }, /cannot be read as a location database/],
  [{ 'lookups/a.mmdb': mmdb(PLACES).subarray(0, 900) }, /cannot be read as a location database/],
  [{ 'lookups/a.mmdb': mmdb({}, { type: 'GeoLite2-ASN' }) }, /GeoLite2-ASN, which has no places/],
])('refuses an unusable database (%#)', (files, pattern) => refuses('iplocation a', pattern, undefined, within(files)));

onPosix('follows no link out of the store', async () => {
  const store = storeWith({ '../elsewhere.mmdb': mmdb(PLACES) });
  mkdirSync(`${store}/lookups`, { recursive: true });
  symlinkSync(`${store}/../elsewhere.mmdb`, `${store}/lookups/city.mmdb`);
  await refuses('iplocation a', /through a link.*LOGIDX_GEOIP/, undefined, { store });
});

test('outputlookup cannot replace the database', () =>
  gives(
    'ip / 192.0.2.1',
    'outputlookup GeoLite2-City.mmdb | iplocation ip | table City',
    'City / Munich',
    within(CITY),
  ));

const LOG = asText(
  Array.from(
    { length: 9000 },
    (_, i) => `2026-03-14T00:00:00Z n=${i} ip=${i % 3 ? '192.0.2' : '198.51.100'}.${i % 250}`,
  ),
);

test.each([0, 2 ** 21])('gives the same in worker threads, with %i more bytes', async (padding) => {
  const store = storeWith({ 'lookups/city.mmdb': mmdb(PLACES, { padding }), '../app.log': LOG });
  await (await open(store)).ingest(`${store}/../app.log`);
  const { rows } = await runQuery('* | iplocation ip | stats count by Country', { store, tuning: { workers: 2 } });
  expect(rows.map(Object.values).join(' ')).toBe('Chile,3000 Germany,6000');
});

test('explain warns of a missing database, a search fails, and LOGIDX_GEOIP names one', () => {
  const cwd = scratch({ 'app.log': LOG, 'geo.mmdb': mmdb(PLACES) });
  const query = 'n=1 | iplocation ip | table City';
  const missing = expect.stringContaining('needs a location database');
  expect(logidx(cwd, ['explain', query])).toMatchObject({ status: 0, stderr: missing });
  const search = ['search', '--in', 'app.log', '--format', 'csv', query];
  expect(logidx(cwd, search)).toMatchObject({ status: 2, stderr: missing });
  expect(logidx(cwd, search, { env: { LOGIDX_GEOIP: 'geo.mmdb' } }).stdout).toBe('City\nMunich\n');
  expect(logidx(cwd, search, { env: { LOGIDX_GEOIP: 'no.mmdb' } }).stderr).toMatch(/no file at no\.mmdb/);
});
