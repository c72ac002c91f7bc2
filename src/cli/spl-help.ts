/** Help on the search language, made from the definitions that the parser uses. */

import { LogidxError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { COMMANDS, commandNamed, commandNames } from '../spl/registry.js';

/** `mayBeUnknown` is for a topic that has been explained already, as a subcommand. */
export function splHelp(topic: string, mayBeUnknown: boolean): string[] {
  if (topic === 'spl') return overview();
  const command = commandNamed(topic);
  if (command)
    return [
      ...(mayBeUnknown ? [''] : []),
      `| ${command.syntax}`,
      '',
      command.summary,
      '',
      `Example: ${command.example}`,
    ];
  if (mayBeUnknown) return [];
  throw new LogidxError('BAD_OPTION', {
    message: `There is no help on "${topic}".`,
    remedy: `${didYouMean(topic, commandNames())}"logidx help spl" lists the search commands.`,
  });
}

function overview(): string[] {
  const commands = COMMANDS.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const width = Math.max(...commands.map(({ name }) => name.length));
  return ['Commands', ...commands.map(({ name, summary }) => `  ${name.padEnd(width)}  ${summary}`)];
}
