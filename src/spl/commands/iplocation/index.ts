import { LOCATIONS } from '../../../lookups/locations.js';
import { BOOLEAN, type OptionType, TEXT } from '../../parse/arguments.js';
import { adding } from '../../rows/columns.js';
import { requiring } from '../../rows/required-fields.js';
import { fromValues, setField, valuesOf } from '../../rows/row.js';
import type { CommandDefinition } from '../definition.js';
import { FURTHER_FIELDS, PLACE_FIELDS } from './place.js';

const LANGUAGES: OptionType<string[]> = {
  expected: 'a list of languages such as es,en, or code',
  bare: /[^\s|\]"]+/y,
  read: (text) => text.match(/[^\s,]+/g) ?? undefined,
};

export const iplocation: CommandDefinition = {
  name: 'iplocation',
  syntax: 'iplocation [prefix=TEXT] [allfields=f] [lang=en] FIELD',
  summary: 'Adds the City, Country, Region, lat and lon of an IP address, from a database that you supply.',
  example: 'status=500 | iplocation clientip | stats count BY Country',
  parse(args) {
    const options = args.options({ prefix: TEXT, allfields: BOOLEAN, lang: LANGUAGES });
    const field = args.required('a field');
    args.end();
    args.lookups.push(LOCATIONS);
    const { prefix = '', allfields, lang = [] } = options;
    const readers = Object.entries({ ...PLACE_FIELDS, ...(allfields && FURTHER_FIELDS) });
    const names = readers.map(([name]) => prefix + name);
    return {
      kind: 'streaming',
      keepsEachRow: true,
      requiredFields: (after) => requiring([field], after),
      start({ store }) {
        const database = store.locations.read();
        return {
          columns: adding(names),
          step(row, emit) {
            const places = valuesOf(row.get(field)).flatMap((address) => {
              const record = database.recordOf(address);
              const parts = record ? readers.map(([, read]) => read(record, lang)) : [];
              return parts.some((part) => part !== undefined) ? [parts] : [];
            });
            // As in Splunk, an unknown part of a known place is empty and not null, so stats BY keeps the row.
            for (const [i, name] of places.length > 0 ? names.entries() : [])
              setField(row, name, fromValues(places.map((parts) => parts[i] ?? '')));
            emit(row);
          },
        };
      },
    };
  },
};
