/** Formats rows as the text of a search clause, for the `format` command and for the result of a subsearch. */

import { compareText } from '../../base/text.js';
import { wordText } from '../../match/clause.js';
import { quote } from '../../match/cursor.js';
import { isInternal, type Row, type Value, valuesOf } from '../rows/row.js';

/** The value of a field with this name is inserted as search text, unquoted. */
export const SEARCH_FIELD = 'search';
/** The value of a field with this name becomes a quoted phrase, with no `field=` before it. */
const QUERY_FIELD = 'query';

export function visibleFields(row: Row): [string, Value][] {
  return [...row].filter(([name]) => !isInternal(name));
}

/** Returns a test such as `user="bob"` for each of the row's visible fields, sorted by name. */
export function rowTests(row: Row, valueSeparator = 'OR'): string[] {
  const fields = visibleFields(row).sort(([a], [b]) => compareText(a, b));
  return fields.map(([name, value]) => {
    if (name !== SEARCH_FIELD) return fieldText(name, value, valueSeparator);
    const texts = valuesOf(value);
    if (texts.length === 1 && fields.length === 1) return texts[0];
    return `( ${texts.join(` ) ${valueSeparator} ( `)} )`;
  });
}

/** Joins a row's tests with AND. Returns undefined if the row has only internal fields. */
export function rowText(row: Row): string | undefined {
  const tests = rowTests(row);
  return tests.length > 0 ? tests.join(' AND ') : undefined;
}

export function fieldText(name: string, value: Value, valueSeparator = 'OR'): string {
  const tests = valuesOf(value).map((text) => (name === QUERY_FIELD ? '' : `${wordText(name)}=`) + quote(text));
  return tests.length > 1 ? `( ${tests.join(` ${valueSeparator} `)} )` : tests[0];
}
