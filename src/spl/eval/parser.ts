/** Parses an expression and compiles it in the same pass. The methods run from the loosest operator to the tightest. */

import { didYouMean } from '../../base/nearest.js';
import type { Comparison } from '../../match/clause.js';
import type { QueryCursor } from '../../match/cursor.js';
import type { Grammar } from '../parse/arguments.js';
import { adviceFor, UNSUPPORTED_FUNCTIONS } from '../parse/unsupported.js';
import { trackAllocation } from '../runtime/heap-guard.js';
import { type ArithmeticSign, arithmetic, concatenation, operandError } from './arithmetic.js';
import { comparison, exclusiveOr, junction, membership, negation } from './comparison.js';
import { withErrorAt } from './error-position.js';
import type { CallSite } from './function.js';
import { arityError, evalFunctions, functionNamed } from './functions/index.js';
import { ambiguousField, numberLiteral, readLiteral, readName } from './literals-and-names.js';
import { fieldOperand, literalOperand, type Operand } from './operand.js';
import { outcomesOfCall } from './outcomes.js';

/** Limits stack depth, since each operator makes the compiled expression one call deeper. */
const MAX_OPERATORS = 2000;
const OPERAND_BYTES = 500;

const SIGN = /[<>!=]=|<>|[<>=]/y;
const OR = /OR\b/iy;
const XOR = /XOR\b/iy;
const AND = /AND\b/iy;
const NOT = /NOT\b|!(?!=)/iy;
const IN_OR_LIKE = /(NOT\s+)?(?:(IN)(?=\s*\()|LIKE\b)/iy;

/** An operand, with its offset in the query and the fields that it reads. */
interface Argument {
  readonly operand: Operand;
  readonly start: number;
  readonly fields: readonly string[];
}

export class ExpressionParser {
  /** The fields that have been referenced so far, in order and with repeats. */
  readonly fields: string[] = [];
  private operators = 0;

  constructor(
    private readonly cursor: QueryCursor,
    private readonly grammar: Grammar,
  ) {}

  expression(): Operand {
    const negated = (): Operand => this.negated();
    const all = (): Operand => this.joined(AND, negated, (tests) => junction('and', tests));
    const any = (): Operand => this.joined(OR, all, (tests) => junction('or', tests));
    return this.cursor.nested(() => this.joined(XOR, any, exclusiveOr));
  }

  test(parse = (): Operand => this.expression()): Operand {
    return this.asTest(this.argument(parse));
  }

  private joined(word: RegExp, parse: () => Operand, join: (tests: Operand[]) => Operand): Operand {
    const start = this.cursor.mark();
    const operand = parse();
    if (!this.cursor.sees(word)) return operand;
    const tests = [this.asTest({ operand, start })];
    while (this.cursor.match(word)) tests.push(this.test(parse));
    return join(tests);
  }

  private negated(): Operand {
    return this.cursor.match(NOT)
      ? negation(this.cursor.nested(() => this.test(() => this.negated())))
      : this.compared();
  }

  private compared(): Operand {
    const left = this.argument(() => this.concatenated());
    const sign = this.cursor.match(SIGN)?.[0].replace('==', '=').replace('<>', '!=');
    if (sign) return comparison(sign as Comparison, left.operand, this.concatenated());
    const [word, not, isIn] = this.cursor.match(IN_OR_LIKE) ?? [];
    if (!word) return left.operand;
    const test = isIn
      ? membership(left.operand, operandsOf(this.list()))
      : this.call('like', left.start, () => [left, this.argument(() => this.concatenated())]);
    return not ? negation(test) : test;
  }

  private concatenated(): Operand {
    let left = this.sum();
    while (this.operator(/\./y)) left = concatenation(left, this.sum());
    return left;
  }

  private sum(): Operand {
    return this.chain(/[+-]/y, () => this.chain(/[*/%]/y, () => this.signed()));
  }

  private chain(signs: RegExp, parse: () => Operand): Operand {
    let left = parse();
    for (;;) {
      const at = this.cursor.mark();
      const sign = this.operator(signs);
      if (!sign) return left;
      left = this.calculation(sign as ArithmeticSign, left, parse(), at);
    }
  }

  private signed(): Operand {
    const at = this.cursor.mark();
    const sign = this.operator(/[+-]/y) as ArithmeticSign | undefined;
    if (!sign) return this.primary();
    const operand = this.cursor.nested(() => this.signed());
    const isNumber = operand.type === 'number' && operand.literal !== undefined;
    if (isNumber && sign === '-' && Number(operand.literal) > 0) return numberLiteral(`-${operand.literal}`);
    return this.calculation(sign, literalOperand('number', 0), operand, at);
  }

  private calculation(sign: ArithmeticSign, left: Operand, right: Operand, at: number): Operand {
    const error = operandError(sign, left, right);
    if (error) this.cursor.fail(error.message, error.remedy, at);
    return arithmetic(sign, left, right);
  }

  private primary(): Operand {
    const { cursor } = this;
    const start = cursor.mark();
    trackAllocation(OPERAND_BYTES);
    if (cursor.take('(')) {
      const inner = this.expression();
      this.close(start);
      return inner;
    }
    const literal = readLiteral(cursor);
    if (literal) return literal;
    const { name, isQuoted, meant } = readName(cursor);
    if (!isQuoted && cursor.peek() === '(') return this.call(name, start, () => this.list());
    this.fields.push(name);
    if (meant === undefined) return fieldOperand(name);
    this.fields.push(meant);
    return ambiguousField(name, meant, (message) => this.grammar.context.warn(message));
  }

  private call(name: string, start: number, readArguments: () => Argument[]): Operand {
    const { cursor } = this;
    const definition = functionNamed(name) ?? refuseFunction(name, cursor, start);
    const given = readArguments();
    const call: CallSite = {
      grammar: this.grammar,
      fields: given.map(({ fields }) => fields),
      reads: (field) => void this.fields.push(field),
      expectTest: (i) => void this.asTest(given[i]),
      fail: (message, i = -1) => cursor.fail(message, `The syntax is: ${definition.syntax}`, given[i]?.start ?? start),
    };
    const error = arityError(definition, given.length);
    if (error) call.fail(error);
    const operands = operandsOf(given);
    const compiled = withErrorAt(cursor, start, () => definition.compile(operands, call));
    return { ...compiled, outcomes: outcomesOfCall(name, operands) };
  }

  private list(): Argument[] {
    const open = this.cursor.mark();
    this.cursor.take('(');
    const list: Argument[] = [];
    if (this.cursor.peek() !== ')') {
      do list.push(this.argument(() => this.expression()));
      while (this.cursor.take(','));
    }
    this.close(open);
    return list;
  }

  private argument(parse: () => Operand): Argument {
    const start = this.cursor.mark();
    const known = this.fields.length;
    return { start, operand: parse(), fields: this.fields.slice(known) };
  }

  private asTest({ operand, start }: Omit<Argument, 'fields'>): Operand {
    if (operand.type === 'boolean' || (operand.type === 'any' && operand.field === undefined)) return operand;
    return this.cursor.fail(
      'A test is needed here, and this is a value.',
      'Compare it, as in status=500, or use isnotnull().',
      start,
    );
  }

  private operator(signs: RegExp): string | undefined {
    const sign = this.cursor.match(signs)?.[0];
    if (sign && ++this.operators > MAX_OPERATORS)
      this.cursor.fail(`The expression has more than ${MAX_OPERATORS} operators.`, 'Split it into several.');
    return sign;
  }

  private close(open: number): void {
    if (!this.cursor.atCommandEnd() && this.cursor.peek() !== ')')
      this.cursor.fail(
        'An operator, a comma or ")" is needed here.',
        'Join tests with AND or OR, and put text in double quotes.',
      );
    this.cursor.close(')', open);
  }
}

function operandsOf(list: readonly Argument[]): Operand[] {
  return list.map(({ operand }) => operand);
}

function refuseFunction(name: string, cursor: QueryCursor, start: number): never {
  const list = '"logidx help eval" lists the functions.';
  const advice = adviceFor(name, UNSUPPORTED_FUNCTIONS);
  if (advice) cursor.fail(`${name}() is a Splunk function that logidx does not have.`, `${advice} ${list}`, start);
  const names = evalFunctions().map((known) => known.name);
  return cursor.fail(`There is no function "${name}".`, didYouMean(name, names) + list, start);
}
