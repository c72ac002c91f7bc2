/** Writes a small database in the MaxMind DB format, with made-up places for the addresses kept for documentation. */

import ipaddr from 'ipaddr.js';

const METADATA_MARK = Buffer.concat([Buffer.from([0xab, 0xcd, 0xef]), Buffer.from('MaxMind.com')]);

function control(type, size) {
  const [small, extra] = size < 29 ? [size, []] : [29, [size - 29]];
  return Buffer.from(type < 8 ? [(type << 5) | small, ...extra] : [small, type - 7, ...extra]);
}

function encode(value) {
  if (typeof value === 'string') return Buffer.concat([control(2, Buffer.byteLength(value)), Buffer.from(value)]);
  if (Array.isArray(value)) return Buffer.concat([control(11, value.length), ...value.map(encode)]);
  if (typeof value === 'object')
    return Buffer.concat([control(7, Object.keys(value).length), ...Object.entries(value).flat().map(encode)]);
  const isCount = Number.isInteger(value) && value >= 0;
  const bytes = Buffer.alloc(isCount ? 4 : 8);
  if (isCount) bytes.writeUInt32BE(value);
  else bytes.writeDoubleBE(value);
  return Buffer.concat([control(isCount ? 6 : 3, bytes.length), bytes]);
}

/** `records` maps subnets that do not overlap to their data. `padding` makes the file as large as a real one. */
export function mmdb(records, { type = 'GeoLite2-City', version = 6, padding = 0 } = {}) {
  const nodes = [[]];
  const data = [];
  for (const [subnet, record] of Object.entries(records)) {
    const [address, length] = ipaddr.parseCIDR(subnet);
    const own = address.toByteArray().flatMap((byte) => [...byte.toString(2).padStart(8, '0')].map(Number));
    const bits = [...Array(version === 6 ? 128 - own.length : 0).fill(0), ...own.slice(0, length)];
    let node = nodes[0];
    for (const bit of bits.slice(0, -1)) {
      node[bit] ??= { node: nodes.push([]) - 1 };
      node = nodes[node[bit].node];
    }
    node[bits.at(-1)] = { offset: Buffer.concat(data).length };
    data.push(encode(record));
  }
  const tree = Buffer.alloc(nodes.length * 8 + 16);
  for (const [i, node] of nodes.entries()) {
    for (const bit of [0, 1])
      tree.writeUInt32BE(
        node[bit] ? (node[bit].node ?? nodes.length + 16 + node[bit].offset) : nodes.length,
        i * 8 + bit * 4,
      );
  }
  const metadata = {
    binary_format_major_version: 2,
    binary_format_minor_version: 0,
    build_epoch: 1_772_000_000,
    database_type: type,
    ip_version: version,
    languages: ['en'],
    node_count: nodes.length,
    record_size: 32,
  };
  return Buffer.concat([tree, ...data, Buffer.alloc(padding), METADATA_MARK, encode(metadata)]);
}

export const PLACES = {
  '192.0.2.0/24': {
    city: { names: { en: 'Munich', de: 'München' } },
    continent: { code: 'EU', names: { en: 'Europe', de: 'Europa' } },
    country: { iso_code: 'DE', names: { en: 'Germany', de: 'Deutschland', es: 'Alemania' } },
    location: { latitude: 48.1374, longitude: 11.5755, metro_code: 7, time_zone: 'Europe/Berlin' },
    subdivisions: [{ iso_code: 'BY', names: { en: 'Bavaria', de: 'Bayern' } }],
  },
  '198.51.100.0/24': {
    country: { iso_code: 'CL', names: { en: 'Chile' } },
    location: { latitude: -33.5, longitude: -70.5 },
  },
  '2001:db8::/32': { city: { names: { en: 'Osaka' } }, country: { iso_code: 'JP', names: { en: 'Japan' } } },
};
