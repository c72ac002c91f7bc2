/** Says which of a search's fields a warm bucket gives from its columns, and which need whole events. */

import { DEFAULT_FIELD_NAMES } from '../../fields/event-fields.js';
import { type Clause, testedFields } from '../../match/clause.js';
import { MANY_FIELDS } from '../../match/matcher.js';
import type { Step } from '../../spl/command.js';
import { namedIn, requiresAll } from '../../spl/rows/required-fields.js';
import { requiredFieldsOf } from '../../spl/runtime/run.js';
import { NUMBER_FIELDS, onlyUseOfRaw } from '../scan/block-rows.js';
import { mayHaveColumns } from '../scan/derived-vectors.js';
import type { FieldReaders } from '../scan/field-readers.js';

export function aboutColumns(clause: Clause, steps: readonly Step[], fields: FieldReaders): string[] {
  const tested = testedFields(clause);
  const required = requiredFieldsOf(steps);
  const regex = onlyUseOfRaw(steps);
  const used = requiresAll(required) ? [] : namedIn(required).filter((name) => !regex || name !== '_raw');
  if (Math.max(tested.length, used.length) >= MANY_FIELDS)
    return ['So many fields are quicker to read from whole events, which are rebuilt.'];

  const isColumn = (name: string): boolean => mayHaveColumns(fields.derivationOf(name));
  const others = [
    ...tested.filter((name) => !isColumn(name)),
    ...used.filter((name) => !isColumn(name) && !NUMBER_FIELDS.includes(name)),
  ];
  // One field that needs the whole event makes the commands read all their fields from it.
  const hasRows = !used.some((name) => others.includes(name) && !NUMBER_FIELDS.includes(name));
  const read = [...new Set([...tested.filter(isColumn), ...(hasRows ? used : [])])];
  const isDefault = (name: string): boolean => name !== '_level' && DEFAULT_FIELD_NAMES.includes(name);
  const line = (label: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${label}: ${[...new Set(names)].join(', ')}`] : [];
  return [
    ...line('From columns', read.filter(isDefault)),
    ...line(
      'From columns, in events whose format has them',
      read.filter((name) => !isDefault(name)),
    ),
    ...(regex?.opening && hasRows
      ? ['The regex reads each distinct message once, where no header can hold a match.']
      : []),
    ...line('From whole events, which are rebuilt', [
      ...others,
      ...(hasRows ? [] : used.filter((name) => !read.includes(name))),
    ]),
    ...(steps.length > 0 && requiresAll(required)
      ? ['The matches are rebuilt, since all their fields are wanted.']
      : []),
  ];
}
