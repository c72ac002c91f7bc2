/** Parses the search clause. As in Splunk, NOT binds tightest, then OR, then AND, which is implied between terms. */

import { type Clause, type Comparison, combine, EVERYTHING, wordText } from './clause.js';
import { type QueryCursor, quote, unescapeQuery } from './cursor.js';
import { isOldTimeModifier, isTimeModifier, type TimeContext, TimeModifiers } from './time-modifiers.js';

export interface ClauseContext extends TimeContext {
  /** Parses the subsearch whose bracket is next. If it gives a value, `test` is the text before it, as in `user=`. */
  parseSubsearch(cursor: QueryCursor, test?: string): Clause;
}

const keyword = (word: string): RegExp => new RegExp(String.raw`${word}(?=[\s("[]|$)`, 'y');
const AND = keyword('AND');
const OR = keyword('OR');
const NOT = keyword('NOT');
const IN = /(NOT\s+)?[Ii][Nn]\s*(?=\()/y;
const COMPARISON = /==|!=|<=|>=|[=<>]/y;
const WRAPPER = /(CASE|TERM)\(/iy;

/** Brackets that follow a word directly, as in `sshd[24200]` and `connect()`, are part of it. */
const GLUED = String.raw`\(\)|\[[^\s[\]|"]*\]`;
const ESCAPE = String.raw`\\["\\|]`;
const NAME_CHARACTER = String.raw`${ESCAPE}|[^\s"()[\]|,=!<>${'`'}]|!(?!=)`;
const VALUE_CHARACTER = String.raw`${ESCAPE}|[^\s"()[\]|,${'`'}]`;
const NAME = new RegExp(`(?:${NAME_CHARACTER})(?:${GLUED}|${NAME_CHARACTER})*`, 'y');
const VALUE = new RegExp(`(?:${VALUE_CHARACTER})(?:${GLUED}|${VALUE_CHARACTER})*`, 'y');
/** Matches the name that stats gives to a result, as in `avg(bytes)>100`. */
const FUNCTION_NAME = /\w+\([^\s()"|]*\)(?=\s*(?:[=<>]|!=))/y;
const UNTIL_PARENTHESIS = /[^)]+/y;
const WILDCARD_VALUE = /"[^"*]*\*|[^\s"()[\]|,*]*\*/y;
const INDEXED = /^([A-Za-z_][\w.-]*)::(.*)$/;

const QUOTE_IT = 'To search for it as text, put it in double quotes.';
const addOrQuote = (word: string): string => `Add one, or write "${word}" in quotes to find the word.`;

/** Reads up to the end of the command: a pipe, a closing bracket or the end of the text. */
export function parseClause(cursor: QueryCursor, context: ClauseContext): Clause {
  const parser = new ClauseParser(cursor, context);
  const clause = parser.conjunction();
  parser.times.end();
  if (!cursor.atCommandEnd()) cursor.fail('This ")" closes nothing.', QUOTE_IT);
  return clause;
}

/** Reads one term, field test or clause in parentheses, for an option whose value is that. */
export function parseTerm(cursor: QueryCursor, context: ClauseContext): Clause {
  return new ClauseParser(cursor, context).primary();
}

/** A field's name as a clause must spell it to test that field. */
export function fieldWord(name: string): string {
  return isOldTimeModifier(name) ? quote(name) : wordText(name);
}

class ClauseParser {
  readonly times: TimeModifiers;

  constructor(
    private readonly cursor: QueryCursor,
    private readonly context: ClauseContext,
  ) {
    this.times = new TimeModifiers(cursor, context);
  }

  conjunction(): Clause {
    const { cursor } = this;
    const operands: Clause[] = [];
    while (!this.atEnd()) {
      if (cursor.take(',')) continue;
      if (operands.length > 0) this.takeOperator(AND);
      operands.push(this.disjunction());
    }
    return combine('and', operands);
  }

  private disjunction(): Clause {
    const operands = [this.negation()];
    while (this.takeOperator(OR)) operands.push(this.negation());
    return combine('or', operands);
  }

  private negation(): Clause {
    if (!this.takeOperator(NOT)) return this.primary();
    return { kind: 'not', operand: this.cursor.nested(() => this.negation()) };
  }

  private takeOperator(operator: RegExp): boolean {
    const start = this.cursor.mark();
    const word = this.cursor.match(operator)?.[0];
    if (word && this.atEnd()) this.cursor.fail(`${word} needs a term after it.`, addOrQuote(word), start);
    return word !== undefined;
  }

  private atEnd(): boolean {
    return this.cursor.atCommandEnd() || this.cursor.peek() === ')';
  }

  primary(): Clause {
    const { cursor } = this;
    const start = cursor.mark();
    if (cursor.take('(')) {
      const clause = cursor.nested(() => this.conjunction());
      cursor.close(')', start);
      return clause;
    }
    if (cursor.peek() === '[') return cursor.nested(() => this.context.parseSubsearch(cursor));
    const stray = cursor.match(AND) ?? cursor.match(OR);
    if (stray) cursor.fail(`${stray[0]} needs a term before it.`, addOrQuote(stray[0]), start);

    const wrapped = this.wrapped();
    if (wrapped?.wrapper === 'TERM') return { kind: 'segment', pattern: wrapped.text };
    if (wrapped) return textClause(wrapped.text, true);

    const quoted = cursor.quoted();
    const word = quoted ?? this.bare(FUNCTION_NAME) ?? this.bare(NAME);
    if (word === undefined) return cursor.fail(`"${cursor.peek()}" cannot stand here.`, QUOTE_IT);
    const test =
      this.fieldTest(word, quoted !== undefined) ?? (quoted === undefined ? this.indexedTest(word, start) : undefined);
    return test ?? textClause(word, false);
  }

  private fieldTest(field: string, isQuoted: boolean): Clause | undefined {
    const { cursor } = this;
    const operatorAt = cursor.mark();
    const inWords = cursor.match(IN);
    if (inWords) return inWords[1] ? { kind: 'not', operand: this.list(field) } : this.list(field);
    const operator = cursor.match(COMPARISON)?.[0];
    if (!operator) return undefined;
    const comparison = (operator === '==' ? '=' : operator) as Comparison;
    const isOld = !isQuoted && isOldTimeModifier(field) && !cursor.sees(WILDCARD_VALUE);
    if (!(isOld || isTimeModifier(field)) || comparison !== '=' || cursor.peek() === '[')
      return this.valueTest(field, comparison, operatorAt, isQuoted);

    const start = cursor.mark();
    return this.times.read(field, cursor.quoted() ?? this.bare(VALUE) ?? '', start);
  }

  private valueTest(field: string, comparison: Comparison, operatorAt: number, isQuoted = true): Clause {
    const { cursor } = this;
    if (cursor.peek() === '[') {
      const name = isQuoted ? fieldWord(field) : wordText(field);
      return cursor.nested(() => this.context.parseSubsearch(cursor, name + comparison));
    }
    const wrapped = this.wrapped();
    const value = wrapped?.text ?? cursor.quoted() ?? this.bare(VALUE);
    if (value === undefined) {
      cursor.fail(
        `"${field}${comparison}" needs a value.`,
        `Give one, in double quotes if it has spaces or brackets. ${field}=* finds events that have the field.`,
        operatorAt,
      );
    }
    return { kind: 'field', field, comparison, value: value as string, matchCase: wrapped?.wrapper === 'CASE' };
  }

  private list(field: string): Clause {
    const { cursor } = this;
    const open = cursor.mark();
    cursor.take('(');
    const tests: Clause[] = [];
    while (!this.atEnd()) if (!cursor.take(',')) tests.push(this.valueTest(field, '=', cursor.mark()));
    cursor.close(')', open);
    if (tests.length === 0) cursor.fail('This list is empty.', `List the values, as in ${field} IN (a, "b c").`, open);
    return combine('or', tests);
  }

  /** Parses `field::value`. `std::vector` has that form too, so any but a default field is also sought as text. */
  private indexedTest(word: string, start: number): Clause | undefined {
    const [, field, bare] = INDEXED.exec(word) ?? [];
    const value = bare === '' && this.cursor.text[this.cursor.position] === '"' ? this.cursor.quoted() : bare;
    if (!value) return undefined;
    if (isOldTimeModifier(field)) return this.times.read(field, value, start);
    if (['host', 'source', 'sourcetype', 'index'].includes(field))
      return { kind: 'field', field, comparison: '=', value, matchCase: false };
    return combine('or', [{ kind: 'indexed', field, value }, textClause(`${field}::${value}`, false)]);
  }

  private wrapped(): { wrapper: string; text: string } | undefined {
    const { cursor } = this;
    const wrapper = cursor.match(WRAPPER)?.[1].toUpperCase();
    if (!wrapper) return undefined;
    const open = cursor.position - 1;
    const text = cursor.quoted() ?? this.bare(UNTIL_PARENTHESIS)?.trim();
    cursor.close(')', open);
    if (text !== undefined) return { wrapper, text };
    return cursor.fail(`${wrapper}() is empty.`, `Put a term in it, as in ${wrapper}(Error).`, open);
  }

  private bare(pattern: RegExp): string | undefined {
    const found = this.cursor.match(pattern);
    return found && unescapeQuery(found[0]);
  }
}

function textClause(pattern: string, matchCase: boolean): Clause {
  return /^\**$/.test(pattern) ? EVERYTHING : { kind: 'text', pattern, matchCase };
}
