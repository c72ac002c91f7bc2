import { type Expression, parseExpression } from '../eval/index.js';
import type { Arguments } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { type Row, setField, textOf } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { changing } from './shared/builders.js';

/** Matches the field name before `=`, which may contain nearly anything, as in `low-user=` and `avg(bytes)=`. */
const TARGET = /'([^']*)'(?=\s*=)|(?:[^\s=|,[\]"<>!]|[ ](?=[^\s=]))+/y;
const EQUALS = /=(?!=)/y;
const PLACEHOLDER = /\{([^{}]*[^{}\d][^{}]*)\}/;

export interface Assignment {
  readonly target: string;
  readonly expression: Expression;
}

export const evalCommand: CommandDefinition = {
  name: 'eval',
  syntax: 'eval FIELD=EXPRESSION [, FIELD=EXPRESSION]...',
  summary: 'Computes fields, left to right. A null result removes the field. {f} in a name stands for the value of f.',
  example: '* | eval kilobytes=round(bytes/1024), kind=if(status>=500, "fault", "fine")',
  parse(args) {
    const assignments = parseAssignments(args).map((it) => ({ ...it, parts: it.target.split(PLACEHOLDER) }));
    const command = changing(
      (after) => {
        const required = new Set(after);
        for (const { target, parts, expression } of assignments.toReversed()) {
          if (target !== '*') required.delete(target);
          for (const name of requiring([...expression.fields, ...parts.filter((_, i) => i % 2 === 1)]))
            required.add(name);
        }
        return required;
      },
      (row) => {
        for (const { target, parts, expression } of assignments) {
          const name = parts.length === 1 ? target : filledName(parts, row);
          if (name) setField(row, name, expression.evaluate(row));
        }
      },
      assignments.some(({ parts }) => parts.length > 1)
        ? () => undefined
        : adding(assignments.map(({ target }) => target)),
    );
    const changes = assignments.map(({ parts }) => parts.map((part, i) => (i % 2 === 0 ? part : '*')).join(''));
    return { ...command, changes };
  },
};

export function parseAssignments(args: Arguments): Assignment[] {
  const { cursor } = args;
  const assignments: Assignment[] = [];
  do {
    const target = cursor.quoted() ?? cursor.match(TARGET)?.findLast((text) => text !== undefined);
    if (!target) args.fail('The name of a field is needed here.');
    if (!cursor.match(EQUALS)) args.fail(`One "=" and an expression must follow "${target}".`);
    assignments.push({ target, expression: parseExpression(args) });
  } while (cursor.take(',') && !cursor.atCommandEnd());
  if (!cursor.atCommandEnd())
    args.fail('An operator or a comma is needed here.', cursor.mark(), 'Put text in double quotes. ');
  return assignments;
}

/** Fills in a name with `{field}` placeholders. The odd parts are field names, and a missing field is empty. */
function filledName(parts: readonly string[], row: Row): string {
  return parts.map((part, i) => (i % 2 === 0 ? part : textOf(row.get(part) ?? ''))).join('');
}
