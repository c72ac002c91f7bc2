/** Functions that choose among values. Only the chosen one is evaluated. */

import { comparison, membership } from '../comparison.js';
import { type CallSite, type FunctionDefinition, ofValues } from '../function.js';
import { evaluatedOnce, type Operand, type Type } from '../operand.js';

export const CONDITIONAL_FUNCTIONS: readonly FunctionDefinition[] = [
  {
    syntax: 'if(TEST, THEN, ELSE)',
    summary: 'THEN if the test is true, and ELSE if it is false or null.',
    compile([test, whenTrue, otherwise], call) {
      call.expectTest(0);
      return {
        type: sharedType([whenTrue, otherwise]),
        evaluate: (row) => (test.evaluate(row) === true ? whenTrue : otherwise).evaluate(row),
      };
    },
  },
  {
    syntax: 'case(TEST, VALUE, ...)',
    summary: 'The value after the first true test, else null. A last test of true() gives a default.',
    compile: (operands, call) => firstWhere(true, operands, call),
  },
  {
    syntax: 'validate(TEST, VALUE, ...)',
    summary: 'The value after the first test that is not true, else null.',
    compile: (operands, call) => firstWhere(false, operands, call),
  },
  {
    syntax: 'coalesce(VALUE, ...)',
    summary: 'The first value that is not null. Empty text is a value.',
    compile: coalesce,
  },
  { syntax: 'ifnull(VALUE, DEFAULT)', summary: 'The value, or the default if it is null.', compile: coalesce },
  {
    syntax: 'nullif(A, B)',
    summary: 'Null if the two are equal, else A.',
    compile: ([first, b]) =>
      evaluatedOnce(first, (a) => {
        const equal = comparison('=', a, b);
        return { type: a.type, evaluate: (row) => (equal.evaluate(row) ? undefined : a.evaluate(row)) };
      }),
  },
  {
    syntax: 'in(VALUE, CHOICE, ...)',
    summary: 'Whether the value equals any of the choices. Also written VALUE IN (CHOICE, ...).',
    compile: ([subject, ...choices]) => membership(subject, choices),
  },
  ofValues('boolean', 'true()', 'A test that always holds.', () => true),
  ofValues('boolean', 'false()', 'A test that never holds.', () => false),
  ofValues('any', 'null()', 'No value. Assigning it removes a field.', () => undefined),
];

function firstWhere(outcome: boolean, operands: readonly Operand[], call: CallSite): Operand {
  if (operands.length % 2 === 1)
    call.fail('Tests and values come in pairs. For a default, put true() before it.', operands.length - 1);
  for (let i = 0; i < operands.length; i += 2) call.expectTest(i);
  return {
    type: sharedType(operands.filter((_, i) => i % 2 === 1)),
    evaluate(row) {
      for (let i = 0; i < operands.length; i += 2) {
        if ((operands[i].evaluate(row) === true) === outcome) return operands[i + 1].evaluate(row);
      }
      return undefined;
    },
  };
}

function coalesce(operands: readonly Operand[]): Operand {
  return {
    type: sharedType(operands),
    evaluate(row) {
      for (const { evaluate } of operands) {
        const value = evaluate(row);
        if (value !== undefined) return value;
      }
      return undefined;
    },
  };
}

function sharedType([first, ...others]: readonly Operand[]): Type {
  return others.every(({ type }) => type === first.type) ? first.type : 'any';
}
