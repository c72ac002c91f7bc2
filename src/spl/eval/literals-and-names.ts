/** Reads the leaves of an expression: literals, and the names of fields and functions. */

import type { QueryCursor } from '../../match/cursor.js';
import { numberValue } from './numbers.js';
import { fieldOperand, literalOperand, type Operand } from './operand.js';
import { quotedText } from './quoted.js';

const NUMBER = /(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?(?![\w\xa1-\uffff])/iy;
const NAME = /(?!(?:AND|OR|XOR)\s)[\w@\xa1-\u1fff\u3001-\uffff](?:[\w@:\xa1-\u1fff\u3001-\uffff]|\{\d*\})*/y;
const QUOTED_NAME = /'((?:[^'\\]|\\.)*)'|\$([^$\s]+)\$/sy;
/** The rest of a name such as `request.path` or `user-agent`, which an expression reads as operators. */
const NAME_TAIL = /(?=((?:[.-][A-Za-z_][\w{}]*){1,20}))/y;

export function readLiteral(cursor: QueryCursor): Operand | undefined {
  const start = cursor.mark();
  const text = quotedText(cursor);
  if (text !== undefined) return literalOperand('string', text);
  const number = cursor.match(NUMBER)?.[0];
  if (number === undefined) return undefined;
  if (!Number.isFinite(Number(number))) cursor.fail('This number is too large.', 'Keep it below 1e308.', start);
  return numberLiteral(number);
}

/** A number literal. It keeps its original text if a double would lose digits or trailing zeros. */
export function numberLiteral(text: string): Operand {
  const number = Number(text);
  const isKept = String(number) !== text && /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text);
  return literalOperand('number', isKept ? text : (numberValue(number) as string | number));
}

export interface Name {
  readonly name: string;
  readonly isQuoted: boolean;
  /** The longer name that the user may have meant, such as `request.path` when this name is `request`. */
  readonly meant?: string;
}

export function readName(cursor: QueryCursor): Name {
  const quoted = cursor.match(QUOTED_NAME);
  if (quoted) return { name: quoted[2] ?? quoted[1].replace(/\\(['\\])/g, '$1'), isQuoted: true };
  if (cursor.peek() === "'") cursor.fail('This quote is never closed.', "Add a closing '.");
  const name =
    cursor.match(NAME)?.[0] ??
    cursor.fail(
      'A value is needed here.',
      'Give a number, a field, a function, or text in double quotes. For wildcards, use like().',
    );
  NAME_TAIL.lastIndex = cursor.position;
  const tail = NAME_TAIL.exec(cursor.text)?.[1];
  return { name, isQuoted: false, meant: tail && name + tail };
}

/** Reads field `a` of an unquoted `a.b`, which parses as a concatenation. Warns if a row has `a.b` but no `a`. */
export function ambiguousField(name: string, meant: string, warn: (message: string) => void): Operand {
  let hasWarned = false;
  return {
    ...fieldOperand(name),
    evaluate(row) {
      const value = row.get(name);
      if (value === undefined && !hasWarned && row.has(meant)) {
        hasWarned = true;
        warn(
          `${meant} was read as a calculation on "${name}", which is absent. For the field, write '${meant}' in single quotes.`,
        );
      }
      return value;
    },
  };
}
