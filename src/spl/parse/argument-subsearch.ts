/**
 * Subsearches among a command's arguments. Each is replaced by its result as text, and the command is parsed then.
 *
 * Invariant: a result, which may come from log text, never starts another command or subsearch.
 */

import { LogidxError } from '../../base/errors.js';
import { NO_LENGTH_LIMIT, type QueryCursor } from '../../match/cursor.js';
import type { Command, Environment, GeneratingStage, Output, Pipeline, SequentialStage, Step } from '../command.js';
import { notRequiring, type RequiredFields, requiring } from '../rows/required-fields.js';
import { outputOf, pagesOf, runSteps } from '../runtime/run.js';
import { rowTests, rowText, SEARCH_FIELD } from '../runtime/search-text.js';
import { parseResult, subsearchTexts } from '../runtime/subsearch.js';
import type { Arguments } from './arguments.js';
import { GENERATING_COMMANDS, usualView, WRITING_COMMANDS } from './traits.js';

/** The commands whose arguments are expressions, and the text that replaces a subsearch that finds nothing. */
const NO_RESULT = new Map([
  ['where', 'false()'],
  ['eval', 'null()'],
]);

/** A clause has its own subsearches. The others make commands of their arguments, or run the commands after them. */
const TAKES_NONE = ['search', 'foreach', 'map', 'fieldformat'];

interface Bracket {
  readonly offset: number;
  /** The command's text before the bracket, without what is in quotes or brackets. */
  readonly before: string;
  readonly isLast: boolean;
}

const isLast = (bracket: Bracket): boolean => bracket.isLast;
const isNoValue = ({ before }: Bracket): boolean => !/=\s*$/.test(before);

/** Tells the brackets that a command reads by itself from those that give it arguments. */
const IS_OWN: Readonly<Record<string, (bracket: Bracket) => boolean>> = {
  append: isLast,
  appendcols: isLast,
  appendpipe: isLast,
  join: isLast,
  union: isNoValue,
  multisearch: isNoValue,
  inputlookup: ({ before }) => /\swhere\b/i.test(before),
  tstats: ({ before }) => /\swhere\b/i.test(before) && !/\s(?:group)?by\s/i.test(before),
  // A result must not choose which saved search runs.
  savedsearch: isNoValue,
};

/** Roughly the memory that one test in an expression uses once it is compiled. */
const TEST_BYTES = 1400;

const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"`;
const TOKEN = new RegExp(String.raw`${QUOTED}|\\["\\|]|(?<!\w)'[^']*'|[^"'\\|[\]]+|[^]`, 'y');
const QUOTED_TEXTS = new RegExp(QUOTED, 'g');
const WORDS = /[\w.{}]+/g;

/** Parses a command that has a subsearch among its arguments. For any other, reads nothing and returns undefined. */
export function parseWithSubsearches(name: string, args: Arguments): Command | undefined {
  const { cursor, grammar, isFirst } = args;
  if (TAKES_NONE.includes(name) || !cursor.text.includes('[', cursor.position)) return undefined;
  const noResult = NO_RESULT.get(name);
  const start = cursor.position;
  const { brackets, end } = bracketsIn(cursor, () => noResult !== undefined || grammar.seesSubsearch(cursor));
  const isOwn = (bracket: Bracket): boolean => Object.hasOwn(IS_OWN, name) && IS_OWN[name](bracket);
  cursor.position = start;
  if (brackets.every(isOwn)) return undefined;

  const parts: (string | Pipeline)[] = [name];
  let from = start;
  for (const bracket of brackets) {
    cursor.position = bracket.offset;
    if (!isOwn(bracket)) {
      parts.push(cursor.text.slice(from, bracket.offset), args.subsearch());
      from = cursor.position;
    } else if (name === 'appendpipe') args.subpipeline();
    else args.subsearch();
  }
  cursor.position = Math.max(end, cursor.position);
  parts.push(cursor.text.slice(from, cursor.position));

  const resolve = async (environment: Environment): Promise<Step> => {
    let text = '';
    for (const part of parts) {
      if (typeof part === 'string') text += part;
      else if (noResult === undefined) text += await argumentText(name, part, environment);
      else text += (await expressionText(part, environment)) ?? noResult;
    }
    if (noResult !== undefined) return parseResult(() => onlyStep(grammar.stepsText(text, NO_LENGTH_LIMIT)));
    const parse = (): Step => (isFirst ? grammar.openingText(text) : onlyStep(grammar.stepsText(text)));
    // The subsearches that it now has are the command's own, since a result has no bracket.
    return parseResult(() => ({ step: parse(), subsearches: [] })).step;
  };
  const common = {
    view: usualView(name, isFirst),
    writes: WRITING_COMMANDS.includes(name),
    // An expression's result can be large, so it is parsed only when its command starts, and freed when that ends.
    resolve: noResult === undefined ? resolve : undefined,
    start: (environment: Environment) => startResolved(resolve, environment),
  };
  if (isFirst && GENERATING_COMMANDS.includes(name)) return { kind: 'generating', ...common };
  // Some fields exist only if they are named, so every word that might name one is required.
  const words = parts.slice(1).flatMap((part) => (typeof part === 'string' ? (part.match(WORDS) ?? []) : []));
  // `*` includes `_raw`. Naming it would promise that the command keeps it.
  const requiredFields = (after: RequiredFields): RequiredFields =>
    notRequiring(['_raw'], requiring(['*', ...words], after));
  return { kind: 'sequential', requiredFields, ...common };
}

/** Finds the subsearches of the command at the cursor, and its end. `isSubsearch` judges the bracket at the cursor. */
function bracketsIn(cursor: QueryCursor, isSubsearch: () => boolean): { brackets: Bracket[]; end: number } {
  const { text } = cursor;
  const found: Omit<Bracket, 'isLast'>[] = [];
  let [at, depth, before] = [cursor.position, 0, ''];
  for (; at < text.length; ) {
    TOKEN.lastIndex = at;
    const [token] = TOKEN.exec(text) as RegExpExecArray;
    if (depth === 0 && (token === '|' || token === ']')) break;
    cursor.position = at;
    // A bracket right after a word is part of a name, or a mistake that the command's own parser explains better.
    if (token === '[' && depth === 0 && !/[\w}]/.test(text[at - 1]) && isSubsearch())
      found.push({ offset: at, before });
    if (depth === 0) before += token[0] === '"' ? '""' : token;
    depth += token === '[' ? 1 : token === ']' ? -1 : 0;
    at += token.length;
  }
  return { brackets: found.map((bracket, i) => ({ ...bracket, isLast: i === found.length - 1 })), end: at };
}

function startResolved(
  resolve: (environment: Environment) => Promise<Step>,
  environment: Environment,
): SequentialStage & GeneratingStage {
  let output: Output | undefined;
  return {
    columns: (before) => (output ? output.columns() : before),
    async *run(input: Output = outputOf(pagesOf([]))) {
      output = runSteps([await resolve(environment)], input, environment);
      yield* output;
    },
  };
}

async function expressionText(pipeline: Pipeline, environment: Environment): Promise<string | undefined> {
  let isSearchText = false;
  const texts = await subsearchTexts(pipeline, environment, TEST_BYTES, (row) => {
    isSearchText ||= row.has(SEARCH_FIELD);
    return rowText(row);
  });
  if (texts.size > 1) return `((${[...texts].join(') OR (')}))`;
  const [text] = texts;
  return text === undefined || isSearchText ? text : `(${text})`;
}

/** The field `search` gives its text, and any other gives `name="value"`. */
async function argumentText(name: string, pipeline: Pipeline, environment: Environment): Promise<string> {
  const texts = await subsearchTexts(pipeline, environment, TEST_BYTES, (row) => {
    const given = row.get(SEARCH_FIELD);
    return typeof given === 'object' ? given : rowTests(row);
  });
  const text = [...texts].join(' ');
  if (texts.size === 0) {
    throw new LogidxError('BAD_QUERY', {
      message: `The subsearch that gives ${name} its arguments found nothing.`,
      remedy: 'Run it by itself to see why. It should end with a command such as "return $FIELD".',
    });
  }
  // A quote or a backslash could change how the text after the result is read.
  const [mark] = /[|[\]"`\\]/.exec(text.replace(QUOTED_TEXTS, '')) ?? [];
  if (mark === undefined) return text;
  throw new LogidxError('BAD_QUERY', {
    message: `The result of the subsearch in ${name} has a ${mark} outside quotes, so it will not be used.`,
    remedy: 'A result gives only arguments, and never a command. Have the subsearch put such a value in double quotes.',
  });
}

function onlyStep(steps: readonly Step[]): Step {
  if (steps.length === 1) return steps[0];
  throw new LogidxError('BAD_QUERY', {
    message: 'It holds a pipe, and the command after that will not be run.',
    remedy: 'Have the subsearch put a text value in double quotes.',
  });
}
