/** Parses a query: a search clause or a generating command, then commands after pipes. */

import { LogidxError } from '../../base/errors.js';
import { didYouMean } from '../../base/nearest.js';
import { formatCount } from '../../base/text.js';
import type { Clause } from '../../match/clause.js';
import { QueryCursor } from '../../match/cursor.js';
import { parseClause } from '../../match/parse-clause.js';
import type { Pipeline, SearchClause, Step, Subsearch } from '../command.js';
import type { ParseContext } from '../context.js';
import { commandNamed, commandNames } from '../registry.js';
import { viewOf } from '../runtime/run.js';
import { parseWithSubsearches } from './argument-subsearch.js';
import { Arguments, type Grammar } from './arguments.js';
import { parseExpanded } from './macros.js';
import { OPENING_COMMANDS } from './traits.js';
import { adviceFor } from './unsupported.js';

const COMMAND_NAME = /[A-Za-z_]\w*/y;
const SEARCH_WORD = /search(?=[\s("[])/iy;

/** Limits uses of saved searches. A chain in which each includes the next twice would grow exponentially. */
export const MAX_INCLUDES = 200;

/** Includes the commands of subsearches, macros and saved searches, and each copy that `foreach` makes per field. */
export const MAX_COMMANDS = 1000;

export class QueryParser implements Grammar {
  private readonly including: string[] = [];
  private includes = 0;
  private commands = 0;
  private openTexts = 0;

  constructor(readonly context: ParseContext) {}

  query(text: string): Pipeline {
    return parseExpanded(text, this.context, (expanded) => {
      const cursor = new QueryCursor(expanded);
      if (cursor.peek() === '') cursor.fail('The query is empty.', 'Give a term to find, or * for every event.');
      const pipeline = this.whole(cursor, () => this.pipeline(cursor, cursor.take('|')));
      const [first] = pipeline.filter ? [] : pipeline.steps;
      // Someone who is new to SPL would take the 0 of "| stats count" for the number of events.
      if (first?.command.kind === 'mergeable')
        this.context.warn(`${first.name} comes first, so it has no rows. To give it every event, start with "* |".`);
      return pipeline;
    });
  }

  include(name: string, text: string): Pipeline {
    const { including } = this;
    if (including.includes(name)) {
      const loop = [...including.slice(including.indexOf(name)), name].join(' > ');
      throw new LogidxError('BAD_QUERY', {
        message: `The saved search "${name}" runs itself: ${loop}.`,
        remedy: 'Break the loop in logidx.toml.',
      });
    }
    if (++this.includes > MAX_INCLUDES) {
      throw new LogidxError('LIMIT_EXCEEDED', {
        message: `The query uses saved searches more than ${MAX_INCLUDES} times.`,
        remedy: 'Split it into several searches.',
      });
    }
    including.push(name);
    const pipeline = this.query(text);
    including.pop();
    return pipeline;
  }

  searchClauseText(text: string, maxLength?: number): SearchClause {
    const cursor = new QueryCursor(text, maxLength);
    return this.whole(cursor, () => this.searchClause(cursor));
  }

  stepsText(text: string, maxLength?: number): Step[] {
    const cursor = new QueryCursor(text, maxLength);
    return this.whole(cursor, () => this.steps(cursor));
  }

  openingText(text: string): Step {
    const cursor = new QueryCursor(text);
    return this.whole(cursor, () => this.step(cursor, true));
  }

  seesSubsearch(cursor: QueryCursor): boolean {
    const open = cursor.mark();
    cursor.take('[');
    const name = this.peekName(cursor);
    const isPiped = cursor.peek() === '|';
    cursor.position = open;
    return isPiped || commandNamed(name) !== undefined || adviceFor(name) !== undefined;
  }

  searchClause(cursor: QueryCursor): SearchClause {
    const subsearches: Subsearch[] = [];
    const clause = parseClause(cursor, {
      now: this.context.now,
      zone: this.context.zone,
      parseTime: (text) => this.context.parseTime(text),
      parseSubsearch: (_cursor, test): Clause => ({
        kind: 'subsearch',
        number: subsearches.push({ ...this.subsearch(cursor), test }) - 1,
      }),
    });
    return { clause, subsearches };
  }

  subsearch(cursor: QueryCursor): Pipeline {
    const open = cursor.mark();
    this.countCommand();
    if (!this.seesSubsearch(cursor)) {
      cursor.fail(
        'A bracket opens a subsearch, which starts with "search" or another command.',
        'To find the brackets as text, put them in double quotes.',
        open,
      );
    }
    cursor.take('[');
    cursor.take('|');
    const pipeline = this.pipeline(cursor, true);
    cursor.close(']', open);
    return pipeline;
  }

  /** Parses commands that take input rows, up to a closing bracket or the end. The first pipe is optional. */
  steps(cursor: QueryCursor): Step[] {
    if (cursor.peek() === ']' || cursor.peek() === '') return [];
    cursor.take('|');
    const steps: Step[] = [];
    do {
      const start = cursor.mark();
      const step = this.step(cursor);
      if (step.command.kind === 'generating') {
        cursor.fail(
          `${step.name} makes rows of its own, so it must come first.`,
          `Start the query with "| ${step.name}", or use "append [| ${step.name} ...]".`,
          start,
        );
      }
      steps.push(step);
    } while (cursor.take('|'));
    return steps;
  }

  private pipeline(cursor: QueryCursor, startsWithCommand: boolean): Pipeline {
    const rest = (): Step[] => (cursor.peek() === '|' ? this.steps(cursor) : []);
    const start = cursor.mark();
    // A leading "search" with no term after it is a word to look for, not the command.
    if (cursor.match(SEARCH_WORD) && cursor.atCommandEnd() && !startsWithCommand) cursor.position = start;
    if (!startsWithCommand || cursor.position > start) return { filter: this.searchClause(cursor), steps: rest() };
    const first = this.step(cursor, true);
    if (first.command.kind !== 'generating') {
      if (OPENING_COMMANDS.includes(first.name)) return { steps: [withOwnView(first), ...rest()] };
      cursor.fail(`${first.name} needs rows to work on.`, `Put a search before it, as in "* | ${first.text}".`, start);
    }
    const opening: Pipeline = first.command.expandsTo ?? { steps: [first] };
    return { filter: opening.filter, steps: [...opening.steps, ...rest()] };
  }

  private step(cursor: QueryCursor, isFirst = false): Step {
    this.countCommand();
    const start = cursor.mark();
    const name =
      cursor.match(COMMAND_NAME)?.[0] ??
      cursor.fail('A command must follow the pipe.', 'Add one, or put a pipe that is text in double quotes.');
    const definition = commandNamed(name) ?? refuseCommand(name, cursor, start);
    const args = new Arguments(cursor, definition, this, isFirst);
    const command = parseWithSubsearches(definition.name, args) ?? definition.parse(args);
    args.end();
    return {
      name: definition.name,
      text: cursor.text.slice(start, cursor.position).trim(),
      command: args.writes ? { ...command, writes: true } : command,
      subsearches: args.subsearches,
      lookups: args.lookups,
    };
  }

  private countCommand(): void {
    if (++this.commands <= MAX_COMMANDS) return;
    throw new LogidxError('LIMIT_EXCEEDED', {
      message: `The query has more than ${formatCount(MAX_COMMANDS)} commands and subsearches.`,
      remedy: 'Give one eval several fields, give foreach a wildcard, or split the query with outputlookup.',
    });
  }

  private peekName(cursor: QueryCursor): string {
    const start = cursor.mark();
    const name = cursor.match(COMMAND_NAME)?.[0] ?? '';
    cursor.position = start;
    return name;
  }

  private whole<T>(cursor: QueryCursor, parse: () => T): T {
    // Each outermost text starts a new count, so that text parsed during the search, as by `map`, has its own limit.
    if (this.openTexts++ === 0) this.commands = 0;
    try {
      const result = parse();
      if (cursor.peek() !== '')
        cursor.fail(`This "${cursor.peek()}" closes nothing.`, 'To search for it as text, put it in double quotes.');
      return result;
    } finally {
      this.openTexts--;
    }
  }
}

/** With no rows before it, a command such as `append` gives events only if its subsearches do. */
function withOwnView(step: Step): Step {
  const { command, subsearches } = step;
  const givesEvents = subsearches.length > 0 && subsearches.every(({ steps }) => viewOf(steps) === 'events');
  return command.view || givesEvents ? step : { ...step, command: { ...command, view: 'table' } };
}

function refuseCommand(name: string, cursor: QueryCursor, start: number): never {
  const list = '"logidx help spl" lists the commands.';
  const advice = adviceFor(name);
  if (advice) cursor.fail(`${name} is a Splunk command that logidx does not have.`, `${advice} ${list}`, start);
  // In `a|b`, the pipe is more likely a regex's.
  const asRegex = /\w\|$/.test(cursor.text.slice(0, start)) ? 'For either of two words, write OR between them. ' : '';
  return cursor.fail(`There is no command "${name}".`, asRegex + didYouMean(name, commandNames()) + list, start);
}
