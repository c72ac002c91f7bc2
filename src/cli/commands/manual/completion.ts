/** Writes a completion script for each shell. The scripts hold all that they need, and never start logidx. */

import { shellWord } from '../../../base/text.js';
import type { CommandOutline, Flag, Values } from './outline.js';

const flagsOf = ({ flags, inheritedFlags }: CommandOutline): Flag[] => [...flags, ...inheritedFlags];
const namesOf = ({ short, long }: Flag): string[] => (short ? [short, long] : [long]);
const nameOf = ({ path }: CommandOutline): string => ['logidx', ...path].join(' ');

function subcommandsOf(parent: CommandOutline, all: readonly CommandOutline[]): CommandOutline[] {
  return all.filter(({ path }) => path.length > 0 && String(path.slice(0, -1)) === String(parent.path));
}

export function bash(all: readonly CommandOutline[]): string {
  const offer = (values: Values): string =>
    values === 'path'
      ? 'compopt -o default 2>/dev/null'
      : values === 'text'
        ? ':'
        : `words=${shellWord(values.join(' '))}`;
  const cases = all.map((command) => {
    const flags = flagsOf(command);
    const ofValues = flags.flatMap((flag) =>
      flag.values ? `      ${namesOf(flag).join('|')}) ${offer(flag.values)} ;;\n` : [],
    );
    const ofWord = `if [[ $word == -* ]]; then ${offer(flags.flatMap(namesOf))}; else ${offer(command.values)}; fi`;
    return `  '${nameOf(command)}')\n    case $before in\n${ofValues.join('')}      *) ${ofWord} ;;\n    esac ;;\n`;
  });
  return `_logidx() {
  local command=logidx word=\${COMP_WORDS[COMP_CWORD]} before=\${COMP_WORDS[COMP_CWORD - 1]} words= i
  # bash splits --format=json into three words.
  [[ $before == = ]] && before=\${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word == = ]] && word=
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ \${COMP_WORDS[i - 1]} == --data ]] && continue
    case "$command \${COMP_WORDS[i]}" in
    ${all
      .slice(1)
      .map((command) => `'${nameOf(command)}'`)
      .join('|')}) command+=" \${COMP_WORDS[i]}" ;;
    esac
  done
  case $command in
${cases.join('')}  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -F _logidx logidx
`;
}

export function zsh(all: readonly CommandOutline[]): string {
  const action = (values: Values): string =>
    values === 'path' ? '_files' : `(${values === 'text' ? '' : values.join(' ')})`;
  const functionOf = (command: CommandOutline): string => `_${nameOf(command).replaceAll(' ', '_')}`;
  const functions = all.map((command) => {
    const specs = flagsOf(command).flatMap((flag) =>
      namesOf(flag).map((name) => {
        const description = `[${flag.summary.replace(/[\\[\]:]/g, '\\$&')}]`;
        return flag.values
          ? `*${name}${name === flag.short ? '+' : '='}${description}:value:${action(flag.values)}`
          : name + description;
      }),
    );
    const below = subcommandsOf(command, all);
    const rest =
      below.length > 0 ? ['1:command:->command', '*::argument:->below'] : [`*:argument:${action(command.values)}`];
    const call = `  _arguments -C \\\n${[...specs, ...rest].map((spec) => `    ${shellWord(spec)}`).join(' \\\n')}\n`;
    const described = below.map(({ path, description }) => shellWord(`${path.at(-1)}:${description}`)).join(' ');
    const descend = `  local -a commands=(${described})
  case $state in
  command) _describe command commands ;;
  below) (( $+functions[${functionOf(command)}_$words[1]] )) && ${functionOf(command)}_$words[1] ;;
  esac\n`;
    return `${functionOf(command)}() {\n  local curcontext=$curcontext state line\n${call}${below.length > 0 ? descend : ''}}\n`;
  });
  // The script works both from a file in $fpath and through eval.
  return `#compdef logidx\n${functions.join('')}if [[ $funcstack[1] == _logidx ]]; then _logidx "$@"; else compdef _logidx logidx; fi\n`;
}

export function fish(all: readonly CommandOutline[]): string {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const offer = (values: Values): string =>
    values === 'path' ? ' -F' : values === 'text' ? '' : ` -a ${quoted(values.join(' '))}`;
  const lines = all.flatMap((command) => {
    const start = `complete -c logidx -n ${quoted(`__logidx_is "${nameOf(command)}"`)}`;
    const below = subcommandsOf(command, all);
    const ofFlags = flagsOf(command).map(({ short, long, values, summary }) => {
      const value = values ? `${values === 'path' ? ' -r' : ' -x'}${offer(values)}` : '';
      return `${start}${short ? ` -s ${short.slice(1)}` : ''} -l ${long.slice(2)}${value} -d ${quoted(summary)}`;
    });
    const ofWords = below.map(({ path, description }) => `${start} -a ${path.at(-1)} -d ${quoted(description)}`);
    return [...ofFlags, ...(below.length > 0 || command.values === 'text' ? ofWords : [start + offer(command.values)])];
  });
  return `function __logidx_is
    set -l command logidx
    for word in (commandline -opc)
        contains -- "$command $word" ${all
          .slice(1)
          .map((command) => quoted(nameOf(command)))
          .join(' ')}
        and set command "$command $word"
    end
    test "$command" = "$argv[1]"
end
complete -c logidx -f
${lines.join('\n')}
`;
}
