/** Reads the arguments of one command. Every error points at its column in the query, and shows the syntax. */

import { didYouMean } from '../../base/nearest.js';
import { parseNumber } from '../../base/text.js';
import { type QueryCursor, unescapeQuery } from '../../match/cursor.js';
import type { Pipeline, SearchClause, Step } from '../command.js';
import type { ParseContext } from '../context.js';

/** Parses the larger constructs that arguments can contain, such as subsearches. `QueryParser` implements it. */
export interface Grammar {
  readonly context: ParseContext;
  searchClause(cursor: QueryCursor): SearchClause;
  subsearch(cursor: QueryCursor): Pipeline;
  /** Whether the bracket that is next is followed by a command, as a subsearch's is. It consumes nothing. */
  seesSubsearch(cursor: QueryCursor): boolean;
  steps(cursor: QueryCursor): Step[];
  /** Parses one command as the first of its pipeline. */
  openingText(text: string): Step;
  searchClauseText(text: string): SearchClause;
  stepsText(text: string, maxLength?: number): Step[];
  /** Parses the text of a saved search. `name` is used to detect a search that includes itself. */
  include(name: string, text: string): Pipeline;
}

/** The type of a `name=value` option. `read` returns undefined for bad text, and the error then cites `expected`. */
export interface OptionType<T> {
  readonly expected: string;
  /** Matches a value that is not in quotes, if that may hold a comma. */
  readonly bare?: RegExp;
  read(text: string): T | undefined;
}

export const TEXT: OptionType<string> = { expected: 'text', read: (text) => text };
export const NUMBER: OptionType<number> = { expected: 'a number', read: parseNumber };
export const COUNT: OptionType<number> = {
  expected: 'a whole number',
  read: (text) => (/^\d{1,15}$/.test(text) ? Number(text) : undefined),
};
export const BOOLEAN: OptionType<boolean> = {
  expected: 'true or false',
  read: (text) => (/^(?:t|true|y|yes|1)$/i.test(text) ? true : /^(?:f|false|n|no|0)$/i.test(text) ? false : undefined),
};

export function oneOf<const T extends string>(...choices: T[]): OptionType<T> {
  return { expected: choices.join(' or '), read: (text) => choices.find((choice) => choice === text.toLowerCase()) };
}

type OptionTypes = Readonly<Record<string, OptionType<unknown>>>;
export type Options<Types> = { [Name in keyof Types]?: Types[Name] extends OptionType<infer T> ? T : never };

const OPTION_NAME = /([A-Za-z_][\w.]*)\s*=(?!=)/y;
/** A bare word. It may contain parentheses, because stats names its results like `avg(bytes)`. */
const WORD = /(?:\\["\\|]|[^\s,|[\]"()=]|\((?:[^()|]|\([^()|]*\))*\)|\[[^\s[\]|]*\](?<=[^\s,]\[[^[]*))+/y;
const OPTION_VALUE = /(?:\\["\\|]|[^\s,|\]"])+|,(?=[\s|\]]|$)/y;
const SINGLE_QUOTED = /'([^']*)'(?=[\s,|\])]|$)/y;
const INTEGER = /\d{1,15}(?=[\s,|\]]|$)/y;

export class Arguments {
  readonly subsearches: Pipeline[] = [];
  /** The names of the lookup files that the command reads. */
  readonly lookups: string[] = [];
  /** Whether a command among its arguments changes the store. */
  writes = false;
  private optionTypes: OptionTypes = {};
  private optionValues: Record<string, unknown> = {};

  constructor(
    readonly cursor: QueryCursor,
    private readonly definition: { readonly name: string; readonly syntax: string },
    readonly grammar: Grammar,
    /** Whether the command is the first of its pipeline, and so has no input. */
    readonly isFirst = false,
  ) {}

  get context(): ParseContext {
    return this.grammar.context;
  }

  /**
   * Declares the command's `name=value` options. Names are lower case here, and any case in a query. Options may appear
   * anywhere among the arguments, so the returned object is complete only after `end`.
   */
  options<Types extends OptionTypes>(types: Types): Options<Types> {
    this.optionTypes = types;
    this.optionValues = {};
    this.takeOptions();
    return this.optionValues as Options<Types>;
  }

  /** Skips commas and consumes options, then returns the offset of the next argument. */
  next(): number {
    this.takeOptions();
    return this.cursor.mark();
  }

  atEnd(): boolean {
    this.next();
    return this.cursor.atCommandEnd();
  }

  /** Fails unless every argument has been read. */
  end(): void {
    if (this.atEnd()) return;
    this.refuseOption();
    this.fail(`${this.definition.name} does not expect this.`);
  }

  sees(keyword: string): boolean {
    this.next();
    return this.cursor.sees(keywordPattern(keyword));
  }

  /** Consumes a keyword such as BY or AS, in any case, and returns whether it was there. */
  keyword(keyword: string): boolean {
    this.next();
    return this.cursor.match(keywordPattern(keyword)) !== undefined;
  }

  /** Reads a bare or quoted word, if one is next. */
  word(): string | undefined {
    this.next();
    const { cursor } = this;
    const word = cursor.quoted() ?? cursor.match(SINGLE_QUOTED)?.[1];
    if (word !== undefined) return word;
    const bare = cursor.match(WORD);
    return bare && unescapeQuery(bare[0]);
  }

  /** Reads a word, and fails if there is none. `what` describes it in the error, as in "a field". */
  required(what: string): string {
    this.refuseOption();
    return this.word() ?? this.fail(`${this.definition.name} needs ${what} here.`);
  }

  /** Reads zero or more names, separated by commas or spaces, up to the end, a bracket or one of the keywords. */
  fields(...keywords: string[]): string[] {
    const names: string[] = [];
    while (!this.atEnd() && this.cursor.peek() !== '[' && !keywords.some((keyword) => this.sees(keyword))) {
      names.push(this.required('a field'));
    }
    return names;
  }

  /** Like `fields`, but fails if there are none. */
  someFields(...keywords: string[]): string[] {
    const names = this.fields(...keywords);
    return names.length > 0 ? names : this.fail(`${this.definition.name} needs a field here.`);
  }

  /** Reads a whole number, if one is next. */
  count(): number | undefined {
    this.next();
    const digits = this.cursor.match(INTEGER);
    return digits && Number(digits[0]);
  }

  /** Reads the rest of the command as a search clause. */
  searchClause(): SearchClause {
    const search = this.grammar.searchClause(this.cursor);
    this.subsearches.push(...search.subsearches);
    return search;
  }

  /** Reads a subsearch in brackets, which finds or generates its own rows. */
  subsearch(): Pipeline {
    this.expectBracket();
    const pipeline = this.cursor.nested(() => this.grammar.subsearch(this.cursor));
    this.subsearches.push(pipeline);
    return pipeline;
  }

  /** Reads commands in brackets that take this command's rows as their input, as in `appendpipe`. */
  subpipeline(): Step[] {
    const open = this.expectBracket();
    this.cursor.take('[');
    const steps = this.steps();
    this.cursor.close(']', open);
    return steps;
  }

  /** Reads commands up to a closing bracket or the end. Their subsearches and lookups count as this command's. */
  steps(): Step[] {
    const steps = this.cursor.nested(() => this.grammar.steps(this.cursor));
    for (const { command, subsearches, lookups = [] } of steps) {
      this.writes ||= command.writes === true;
      this.subsearches.push(...subsearches);
      this.lookups.push(...lookups);
    }
    return steps;
  }

  fail(message: string, offset = this.cursor.mark(), advice = ''): never {
    return this.cursor.fail(message, `${advice}The syntax is: ${this.definition.syntax}`, offset);
  }

  private expectBracket(): number {
    const open = this.next();
    this.refuseOption();
    return this.cursor.peek() === '[' ? open : this.fail(`${this.definition.name} needs a search in [brackets] here.`);
  }

  private takeOptions(): void {
    const { cursor } = this;
    for (;;) {
      while (cursor.take(','));
      const start = cursor.mark();
      const name = cursor.match(OPTION_NAME)?.[1].toLowerCase();
      if (name === undefined || !Object.hasOwn(this.optionTypes, name)) {
        cursor.position = start;
        return;
      }
      const { expected, read, bare = OPTION_VALUE } = this.optionTypes[name];
      const valueAt = cursor.mark();
      const text = cursor.quoted() ?? unescapeQuery(cursor.match(bare)?.[0] ?? this.fail(`${name}= needs a value.`));
      this.optionValues[name] = read(text) ?? this.fail(`${name} must be ${expected}, not "${text}".`, valueAt);
    }
  }

  private refuseOption(): void {
    const start = this.next();
    const name = this.cursor.match(OPTION_NAME)?.[1];
    if (name === undefined) return;
    this.fail(
      `${this.definition.name} has no option "${name}".`,
      start,
      didYouMean(name, Object.keys(this.optionTypes)),
    );
  }
}

function keywordPattern(keyword: string): RegExp {
  return new RegExp(String.raw`${keyword}(?=[\s,|[\]"'(]|$)`, 'iy');
}
