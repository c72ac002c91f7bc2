/** Help on the search language, made from the definitions that the parser uses. */

import { refuseOption } from '../../../base/errors.js';
import { groupBy } from '../../../base/group-by.js';
import { didYouMean } from '../../../base/nearest.js';
import { wrapped } from '../../../render/cells.js';
import { evalFunctions } from '../../../spl/eval/index.js';
import { commandNamed, commandNames } from '../../../spl/registry.js';
import { STATS_FUNCTIONS, statsFunctionNamed, statsFunctionNames } from '../../../spl/stats/functions/index.js';

const WIDTH = 100;

/** `isSubcommand` means that the topic has just been explained as a subcommand, so it need not be part of SPL. */
export function splHelp(topic: string, isSubcommand: boolean): string[] {
  const parts = topic.toLowerCase() === 'spl' ? overview() : partsAbout(topic);
  if (parts.length > 0 || isSubcommand)
    return parts.flatMap((lines, i) => (i > 0 || isSubcommand ? ['', ...lines] : lines));
  const names = [...commandNames(), ...evalFunctions().map(({ name }) => name), ...statsFunctionNames()];
  refuseOption(
    `There is no help on "${topic}".`,
    `${didYouMean(topic, names)}"logidx help spl" lists the search commands and functions.`,
  );
}

function partsAbout(topic: string): string[][] {
  const command = commandNamed(topic);
  const forEval = evalFunctions().find(({ name }) => name === topic.toLowerCase());
  const forStats = statsFunctionNamed(topic)?.definition;
  return [
    command && section(`| ${command.syntax}`, command.summary, `Example: ${command.example}`),
    forEval && section(`${forEval.syntax}, in eval and where`, forEval.summary),
    forStats && section(`${forStats.syntax}, in stats and charts`, forStats.summary),
    command?.name === 'stats' ? statsSection() : undefined,
    command?.name === 'eval' || command?.name === 'where' ? evalSection() : undefined,
  ].filter((part) => part !== undefined);
}

function overview(): string[][] {
  const clause = [
    'error "disk full" err* NOT debug    words, phrases and wildcards; OR binds tighter than AND',
    'user=bob status>=500 src=10.0.0.0/8 host IN (web*, db1)    fields',
    'earliest=-1d@d latest=2026-03-14T09:00    time',
  ];
  return [
    section('A search is a clause, then commands after pipes', ...clause),
    section('Commands', commandNames().sort().join(' ')),
    statsSection(),
    evalSection(),
    ['"logidx help NAME" explains any of them.'],
  ];
}

function statsSection(): string[] {
  return section('Functions of stats and charts', STATS_FUNCTIONS.map(({ name }) => name).join(' '));
}

function evalSection(): string[] {
  const families = groupBy(evalFunctions(), ({ family }) => family);
  const lines = [...families].map(([family, members]) => `${family}: ${members.map(({ name }) => name).join(' ')}`);
  return section('Functions of eval and where', ...lines);
}

function section(title: string, ...paragraphs: string[]): string[] {
  return [title, ...paragraphs.flatMap((text) => wrapped(text, WIDTH - 2)).map((line) => `  ${line.trimEnd()}`)];
}
