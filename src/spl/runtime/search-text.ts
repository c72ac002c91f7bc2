/** Writes rows as the text of a search clause, as `format` does and every subsearch does without being told. */

import { compareText } from '../../base/text.js';
import { wordText } from '../../match/clause.js';
import { quote } from '../../match/cursor.js';
import { isInternal, type Row, type Value, valuesOf } from '../rows/row.js';

/** Its value is search text already. */
export const SEARCH_FIELD = 'search';
/** Its value is a phrase to find in the event. */
const QUERY_FIELD = 'query';

export function visibleFields(row: Row): [string, Value][] {
  return [...row].filter(([name]) => !isInternal(name));
}

/** A test for each of the row's fields, in the order of their names. */
export function rowTests(row: Row, valueSeparator = 'OR'): string[] {
  const fields = visibleFields(row).sort(([a], [b]) => compareText(a, b));
  return fields.map(([name, value]) => {
    if (name !== SEARCH_FIELD) return fieldText(name, value, valueSeparator);
    const texts = valuesOf(value);
    if (texts.length === 1 && fields.length === 1) return texts[0];
    return `( ${texts.join(` ) ${valueSeparator} ( `)} )`;
  });
}

/** Undefined for a row that has only internal fields, which says nothing of what to find. */
export function rowText(row: Row): string | undefined {
  const tests = rowTests(row);
  return tests.length > 0 ? tests.join(' AND ') : undefined;
}

export function fieldText(name: string, value: Value, valueSeparator = 'OR'): string {
  const tests = valuesOf(value).map((text) => (name === QUERY_FIELD ? '' : `${wordText(name)}=`) + quote(text));
  return tests.length > 1 ? `( ${tests.join(` ${valueSeparator} `)} )` : tests[0];
}
