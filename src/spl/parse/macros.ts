/**
 * Replaces `macros` by their text and ```comments``` by spaces before a query is parsed, except within double quotes. A
 * parse error in the expanded text is mapped back to its position in the query that the user wrote.
 */

import { LogidxError } from '../../base/errors.js';
import { didYouMean } from '../../base/nearest.js';
import { formatCount, plural } from '../../base/text.js';
import { MAX_QUERY_LENGTH, QueryCursor } from '../../match/cursor.js';
import type { ParseContext } from '../context.js';
import { refuseAnyDataModel } from './data-models.js';

/** The same limit as Splunk's. */
export const MAX_MACRO_DEPTH = 100;
export const MAX_MACRO_CALLS = 10_000;

const NEXT_MARK = /\\["\\|]|["`]/g;
const NAME = /[\w.:-]+/y;
const ARGUMENT_NAME = /([\w-]+)\s*=/y;
const DEFINITION = /^\s*(.*?)\s*(?:\((.*)\)\s*)?$/s;
const IN_QUOTES = 'To find a backtick as text, put it in double quotes.';

/** One use of a macro: its offsets in the query, and the offsets of its text in the expanded query. */
interface MacroCall {
  readonly name: string;
  readonly start: number;
  readonly end: number;
  readonly textStart: number;
  readonly textEnd: number;
}

interface Macro {
  readonly name: string;
  readonly parameters: readonly string[];
  readonly text: string;
}

export function parseExpanded<T>(query: string, context: ParseContext, parse: (expanded: string) => T): T {
  const parseText = (text: string): T => unlessDataModel(text, () => parse(text));
  if (!query.includes('`')) return parseText(query);
  return new Expander(context).expandFor(query, parseText);
}

/** Mending any other mistake in a search over a data model would be wasted work, so that error comes first. */
function unlessDataModel<T>(text: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof LogidxError && error.code === 'BAD_QUERY') refuseAnyDataModel(new QueryCursor(text));
    throw error;
  }
}

/** Replaces each `$name$` for which `textFor` returns text. The closing `$` of an unknown name may open the next. */
export function fillTokens(text: string, textFor: (name: string, at: number) => string | undefined): string {
  const token = /\$([^$\n"]+)\$/g;
  let filled = '';
  let done = 0;
  for (let found = token.exec(text); found && filled.length <= MAX_QUERY_LENGTH; found = token.exec(text)) {
    const value = textFor(found[1], found.index);
    if (value === undefined) {
      token.lastIndex--;
      continue;
    }
    filled += text.slice(done, found.index) + value;
    done = token.lastIndex;
  }
  return filled + text.slice(done);
}

class Expander {
  private readonly open: Macro[] = [];
  private macros: Macro[] | undefined;
  private calls = 0;

  constructor(private readonly context: ParseContext) {}

  expandFor<T>(query: string, parse: (expanded: string) => T): T {
    const calls: MacroCall[] = [];
    const expanded = unlessDataModel(query, () => this.expand(query, calls));
    try {
      return parse(expanded);
    } catch (error) {
      if (!(error instanceof LogidxError) || error.location?.query !== expanded) throw error;
      const { offset } = error.location;
      const call = calls.findLast(({ textStart }) => textStart <= offset);
      if (call && offset < call.textEnd) throw withinMacro(error, call.name, query, call.start);
      const location = { query, offset: call ? offset - call.textEnd + call.end : offset };
      throw new LogidxError(error.code, { message: error.message, remedy: error.remedy, location });
    }
  }

  private expand(text: string, calls: MacroCall[] = []): string {
    const cursor = new QueryCursor(text);
    let expanded = '';
    for (;;) {
      NEXT_MARK.lastIndex = cursor.position;
      const mark = NEXT_MARK.exec(text);
      expanded += text.slice(cursor.position, mark?.index);
      if (expanded.length > MAX_QUERY_LENGTH) throw tooMuch(`${formatCount(MAX_QUERY_LENGTH)} characters`);
      if (!mark) return expanded;
      const start = mark.index;
      cursor.position = start;
      if (mark[0] !== '`') {
        if (cursor.quoted() === undefined) cursor.position += 2;
        expanded += text.slice(start, cursor.position);
      } else if (text.startsWith('```', start)) {
        expanded += ' '.repeat(cursor.mark() - start);
      } else {
        const textStart = expanded.length;
        const [name, macroText] = this.call(cursor);
        expanded += macroText;
        calls.push({ name, start, end: cursor.position, textStart, textEnd: expanded.length });
      }
    }
  }

  private call(cursor: QueryCursor): [name: string, text: string] {
    const start = cursor.position++;
    const fail = (message: string, remedy: string): never => cursor.fail(message, remedy, start);
    const name = cursor.match(NAME)?.[0] ?? fail('A backtick opens a macro, whose name must follow.', IN_QUOTES);
    const given = cursor.text[cursor.position] === '(' ? cursor.nested(() => this.argumentsAt(cursor)) : [];
    while (cursor.text[cursor.position] === ' ') cursor.position++;
    if (cursor.text[cursor.position++] !== '`')
      fail('This macro is never closed.', `End it with a backtick. ${IN_QUOTES}`);

    const macro = this.find(name, given.length, fail);
    if (this.open.includes(macro)) {
      const loop = [...this.open.slice(this.open.indexOf(macro)), macro].map((it) => it.name).join(' > ');
      fail(`The macro \`${name}\` uses itself: ${loop}.`, 'Break the loop in logidx.toml.');
    }
    if (this.open.length >= MAX_MACRO_DEPTH) throw tooMuch(`${MAX_MACRO_DEPTH} levels of macros`);
    if (++this.calls > MAX_MACRO_CALLS) throw tooMuch(`${formatCount(MAX_MACRO_CALLS)} uses of macros`);

    const values = bind(macro.parameters, given);
    this.open.push(macro);
    try {
      const text = fillTokens(macro.text, (parameter) => values.get(parameter));
      return [name, unlessDataModel(text, () => this.expand(text))];
    } catch (error) {
      if (!(error instanceof LogidxError) || !error.location) throw error;
      // An error with a cause already names the innermost macro, so the outer ones are left out.
      throw withinMacro(error, error.cause ? undefined : name, cursor.text, start);
    } finally {
      this.open.pop();
    }
  }

  /** Reads a macro's arguments. Commas separate them, except within quotes or parentheses. */
  private argumentsAt(cursor: QueryCursor): string[] {
    const { text } = cursor;
    const open = cursor.position++;
    const given = [''];
    for (let depth = 0; cursor.position < text.length; ) {
      const start = cursor.position;
      const character = text[start];
      if (character === ')' && depth === 0) break;
      if (character === '`') {
        given[given.length - 1] += this.call(cursor)[1];
        continue;
      }
      if (character === '"') cursor.quoted();
      else cursor.position += character === '\\' ? 2 : 1;
      depth += character === '(' ? 1 : character === ')' ? -1 : 0;
      if (character === ',' && depth === 0) given.push('');
      else given[given.length - 1] += text.slice(start, cursor.position);
    }
    cursor.close(')', open);
    return given.length === 1 && given[0].trim() === '' ? [] : given.map((argument) => argument.trim());
  }

  private find(name: string, count: number, fail: (message: string, remedy: string) => never): Macro {
    this.macros ??= Array.from(this.context.definitions().macros, ([key, text]) => {
      const [, own, list = ''] = DEFINITION.exec(key) as RegExpExecArray;
      return { name: own, parameters: list.match(/[^\s,]+/g) ?? [], text };
    });
    const namesakes = this.macros.filter((macro) => macro.name === name);
    if (namesakes.length === 0) {
      const names = this.macros.map((macro) => macro.name);
      fail(
        `There is no macro \`${name}\`.`,
        `${didYouMean(name, names)}Macros are defined under [macros] in the store's logidx.toml. ${IN_QUOTES}`,
      );
    }
    const forms = namesakes.map(
      ({ parameters }) => `\`${name}${parameters.length > 0 ? `(${parameters.join(', ')})` : ''}\``,
    );
    return (
      namesakes.find(({ parameters }) => parameters.length === count) ??
      fail(`The macro \`${name}\` does not take ${plural(count, 'argument')}.`, `Write ${forms.join(' or ')}.`)
    );
  }
}

/** Binds arguments by position, or by name if all are written `name=value`. Quotes around an argument are removed. */
function bind(parameters: readonly string[], given: readonly string[]): Map<string, string> {
  const cursors = given.map((argument) => new QueryCursor(argument));
  const names = cursors.map((cursor) => cursor.match(ARGUMENT_NAME)?.[1]);
  const areNamed = parameters.every((parameter) => names.includes(parameter));
  return new Map(
    cursors.map((cursor, i) => {
      const text = cursor.text.slice(areNamed ? cursor.mark() : 0);
      const isQuoted = /^"[^"\\]*(?:\\.[^"\\]*)*"$/s.test(text);
      // Only \" is unescaped. The parser handles the other escapes when it reads the expanded text.
      return [
        areNamed ? (names[i] as string) : parameters[i],
        isQuoted ? text.slice(1, -1).replace(/\\./gs, (pair) => (pair === '\\"' ? '"' : pair)) : text,
      ];
    }),
  );
}

function withinMacro(error: LogidxError, name: string | undefined, query: string, offset: number): LogidxError {
  const { code, message, remedy, location } = error;
  const near = location?.query.slice(location.offset, location.offset + 30).split('\n')[0];
  return new LogidxError(code, {
    message: name === undefined ? message : `In the macro \`${name}\`, at "${near}": ${message}`,
    remedy,
    location: { query, offset },
    cause: error,
  });
}

function tooMuch(limit: string): LogidxError {
  return new LogidxError('LIMIT_EXCEEDED', {
    message: `The query expands to more than ${limit}.`,
    remedy: 'Make its macros simpler. A long list of values fits better in a lookup file.',
  });
}
