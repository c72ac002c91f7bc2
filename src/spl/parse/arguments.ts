/** Reads the arguments of one command. Whatever fails here points at its column, and shows the command's syntax. */

import { didYouMean } from '../../base/nearest.js';
import { parseNumber } from '../../base/text.js';
import { type QueryCursor, unescapeQuery } from '../../match/cursor.js';
import type { CommandDefinition } from '../command.js';
import type { Filter, ParseContext, Pipeline, Step } from '../environment.js';

/** What arguments can hold of the wider language. The pipeline's parser supplies it. */
export interface Grammar {
  readonly context: ParseContext;
  filter(cursor: QueryCursor): Filter;
  subsearch(cursor: QueryCursor): Pipeline;
  steps(cursor: QueryCursor): Step[];
  filterText(text: string): Filter;
  stepsText(text: string, maxLength?: number): Step[];
  /** Parses a whole query that a command is short for. `name` tells one from another, to find a loop. */
  include(name: string, text: string): Pipeline;
}

/** Turns an option's text into its value, or into undefined if it is not `expected`. */
export interface OptionType<T> {
  readonly expected: string;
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
/** Parentheses may be part of a name, as in `avg(bytes)`, which is what stats calls its result. */
const WORD = /(?:\\["\\|]|[^\s,|[\]"()=]|\((?:[^()|]|\([^()|]*\))*\)|\[[^\s[\]|]*\](?<=[^\s,]\[[^[]*))+/y;
const OPTION_VALUE = /(?:\\["\\|]|[^\s,|\]"])+|,(?=[\s|\]]|$)/y;
const SINGLE_QUOTED = /'([^']*)'(?=[\s,|\])]|$)/y;
const INTEGER = /\d{1,15}(?=[\s,|\]]|$)/y;

export class Arguments {
  readonly subsearches: Pipeline[] = [];
  /** The names of the lookup files that the command reads. */
  readonly lookups: string[] = [];
  private optionTypes: OptionTypes = {};
  private optionValues: Record<string, unknown> = {};

  constructor(
    readonly cursor: QueryCursor,
    private readonly definition: CommandDefinition,
    readonly grammar: Grammar,
    /** Whether the command opens its pipeline, and so is given no rows. */
    readonly isFirst = false,
  ) {}

  get context(): ParseContext {
    return this.grammar.context;
  }

  /**
   * Declares the command's `name=value` options, whose names are lower case here and any case in a query. From now on
   * they are taken wherever they stand, so the object is complete only after `end`.
   */
  options<Types extends OptionTypes>(types: Types): Options<Types> {
    this.optionTypes = types;
    this.optionValues = {};
    this.takeOptions();
    return this.optionValues as Options<Types>;
  }

  /** Passes commas and options, and returns where the next argument starts. */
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

  /** Takes a word such as BY or AS, in any case, if it is next. */
  keyword(keyword: string): boolean {
    this.next();
    return this.cursor.match(keywordPattern(keyword)) !== undefined;
  }

  /** A bare or quoted word, if one is next. */
  word(): string | undefined {
    this.next();
    const { cursor } = this;
    const word = cursor.quoted() ?? cursor.match(SINGLE_QUOTED)?.[1];
    if (word !== undefined) return word;
    const bare = cursor.match(WORD);
    return bare && unescapeQuery(bare[0]);
  }

  /** A word that must be there. `what` names it in the error, as in "a field". */
  required(what: string): string {
    this.refuseOption();
    return this.word() ?? this.fail(`${this.definition.name} needs ${what} here.`);
  }

  /** Names, apart by commas or spaces, up to the end, a bracket or one of the keywords. There may be none. */
  fields(...keywords: string[]): string[] {
    const names: string[] = [];
    while (!this.atEnd() && this.cursor.peek() !== '[' && !keywords.some((keyword) => this.sees(keyword))) {
      names.push(this.required('a field'));
    }
    return names;
  }

  /** As `fields`, but there must be one at least. */
  someFields(...keywords: string[]): string[] {
    const names = this.fields(...keywords);
    return names.length > 0 ? names : this.fail(`${this.definition.name} needs a field here.`);
  }

  /** A whole number, if one is next. */
  count(): number | undefined {
    this.next();
    const digits = this.cursor.match(INTEGER);
    return digits && Number(digits[0]);
  }

  /** The rest of the command, as a search clause. */
  filter(): Filter {
    const filter = this.grammar.filter(this.cursor);
    this.subsearches.push(...filter.subsearches);
    return filter;
  }

  /** A search of its own, in brackets. */
  subsearch(): Pipeline {
    this.expectBracket();
    const pipeline = this.cursor.nested(() => this.grammar.subsearch(this.cursor));
    this.subsearches.push(pipeline);
    return pipeline;
  }

  /** Commands in brackets, which will be given rows. */
  subpipeline(): Step[] {
    const open = this.expectBracket();
    this.cursor.take('[');
    const steps = this.steps();
    this.cursor.close(']', open);
    return steps;
  }

  /** Commands up to a closing bracket or the end, which become part of this one. */
  steps(): Step[] {
    const steps = this.cursor.nested(() => this.grammar.steps(this.cursor));
    for (const { subsearches, lookups = [] } of steps) {
      this.subsearches.push(...subsearches);
      this.lookups.push(...lookups);
    }
    return steps;
  }

  fail(message: string, offset = this.cursor.mark(), advice = ''): never {
    const { syntax } = this.definition;
    const isStrayBracket = this.cursor.text[offset] === '[' && !/SUBSEARCH|COMMANDS/.test(syntax);
    const hint = isStrayBracket ? 'A subsearch cannot give this command its arguments; map can. ' : advice;
    return this.cursor.fail(message, `${hint}The syntax is: ${syntax}`, offset);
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
      const { expected, read } = this.optionTypes[name];
      const valueAt = cursor.mark();
      const text =
        cursor.quoted() ?? unescapeQuery(cursor.match(OPTION_VALUE)?.[0] ?? this.fail(`${name}= needs a value.`));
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
