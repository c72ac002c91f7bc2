/** Reads a place from a record of an MMDB file: nested as in MaxMind's and DB-IP's, or flat as in IPinfo's. */

/** Asks for ISO codes in place of names. */
const CODES = 'code';

type Reader = (record: object, languages: readonly string[]) => string | undefined;

export const PLACE_FIELDS: Readonly<Record<string, Reader>> = {
  City: (record, languages) => nameOf(at(record, 'city'), languages),
  Country: (record, languages) =>
    nameOf(at(record, 'country'), languages, at(record, 'country_code')) ?? textOf(at(record, 'country_code')),
  Region: (record, languages) =>
    nameOf(
      at(record, 'subdivisions', 0) ?? at(record, 'region') ?? at(record, 'state1'),
      languages,
      at(record, 'region_code'),
    ),
  lat: (record) => degreesOf(at(record, 'location', 'latitude') ?? at(record, 'latitude') ?? at(record, 'lat')),
  lon: (record) => degreesOf(at(record, 'location', 'longitude') ?? at(record, 'longitude') ?? at(record, 'lng')),
};

export const FURTHER_FIELDS: Readonly<Record<string, Reader>> = {
  Continent: (record, languages) => nameOf(at(record, 'continent'), languages, at(record, 'continent_code')),
  MetroCode: (record) => textOf(at(record, 'location', 'metro_code')),
  Timezone: (record) => textOf(at(record, 'location', 'time_zone') ?? at(record, 'timezone')),
};

/** The file is the user's, so nothing is assumed of a record's shape. */
function at(value: unknown, ...path: (string | number)[]): unknown {
  let found = value;
  for (const key of path) found = typeof found === 'object' && found !== null ? Reflect.get(found, key) : undefined;
  return found;
}

function textOf(value: unknown): string | undefined {
  return (typeof value === 'string' && value !== '') || typeof value === 'number' ? String(value) : undefined;
}

/** The name in the first of the languages that the record has, and else in English. */
function nameOf(part: unknown, languages: readonly string[], flatCode?: unknown): string | undefined {
  for (const language of languages) {
    const name = textOf(
      language === CODES ? (at(part, 'iso_code') ?? at(part, 'code') ?? flatCode) : at(part, 'names', language),
    );
    if (name !== undefined) return name;
  }
  return textOf(at(part, 'names', 'en') ?? part);
}

function degreesOf(value: unknown): string | undefined {
  const degrees = Number(textOf(value));
  return Number.isFinite(degrees) ? degrees.toFixed(5) : undefined;
}
