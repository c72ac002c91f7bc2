/** The commands' own definitions as plain data, from which the completions and the man page are made. */

import type { Command } from 'commander';

/** What an argument or a flag's value can be: a path, one of some words, or any text. */
export type Values = 'path' | readonly string[] | 'text';

export interface Flag {
  readonly short?: string;
  readonly long: string;
  /** As in the help: `-C, --context <count>`. */
  readonly term: string;
  readonly description: string;
  /** The description without its choices and its default. */
  readonly summary: string;
  /** Absent if it needs no value. */
  readonly values?: Values;
}

export interface CommandOutline {
  /** The words after `logidx`. */
  readonly path: readonly string[];
  readonly usage: string;
  readonly description: string;
  readonly arguments: readonly { readonly term: string; readonly description: string }[];
  /** What its arguments can be. For a command that has subcommands, it is their names. */
  readonly values: Values;
  readonly flags: readonly Flag[];
  /** Those of the commands above it. */
  readonly inheritedFlags: readonly Flag[];
  readonly notes: string;
}

const PATH_NAME = /\b(?:path|file|dir|source)\b/;

/** The command and all those below it, each before its own subcommands. */
export function outlineOf(
  command: Command,
  path: readonly string[] = [],
  inheritedFlags: readonly Flag[] = [],
): CommandOutline[] {
  const help = command.createHelp();
  const flags = help.visibleOptions(command).map(
    (option): Flag => ({
      short: option.short,
      long: option.long as string,
      term: option.flags,
      description: help.optionDescription(option),
      summary: option.description.replace(/ \(default.*/, ''),
      values: option.required ? (option.argChoices ?? valuesNamed(option.flags.split('<')[1])) : undefined,
    }),
  );
  const [first] = command.registeredArguments;
  const names = (command.name() === 'help' ? (command.parent as Command) : command).commands.map((own) => own.name());
  const outline: CommandOutline = {
    path,
    usage: help.commandUsage(command),
    description: command.description(),
    arguments: help
      .visibleArguments(command)
      .map((own) => ({ term: own.name(), description: help.argumentDescription(own) })),
    values: names.length > 0 ? names : (first?.argChoices ?? valuesNamed(first?.name() ?? '')),
    flags,
    inheritedFlags,
    notes: notesOf(command),
  };
  const passedOn = [...inheritedFlags, ...flags.filter(({ values }) => values)];
  return [outline, ...command.commands.flatMap((own) => outlineOf(own, [...path, own.name()], passedOn))];
}

const valuesNamed = (name: string): Values => (PATH_NAME.test(name) ? 'path' : 'text');

/** The text that follows the flags in `--help`, which commander gives only by printing it. */
function notesOf(command: Command): string {
  const output = { ...command.configureOutput() };
  const printed: string[] = [];
  command.configureOutput({ writeOut: (text) => printed.push(text) }).outputHelp();
  command.configureOutput(output);
  return printed.join('').slice(command.helpInformation().length).trim();
}
