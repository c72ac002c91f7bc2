import type { Arguments } from '../parse/arguments.js';
import { notRequiring, type RequiredFields, requiresAll, requiring } from '../rows/required-fields.js';
import { type Row, setField } from '../rows/row.js';
import { fieldPattern, fillPattern, ordinaryPattern, wildcardCount } from '../rows/wildcards.js';
import type { CommandDefinition } from './definition.js';
import { changing } from './shared/builders.js';

export const rename: CommandDefinition = {
  name: 'rename',
  syntax: 'rename FIELD AS NAME [, FIELD AS NAME]...',
  summary: 'Renames fields, left to right, and overwrites any of the new name. Wildcards carry over.',
  example: '* | rename clientip AS ip, request.* AS *',
  parse(args) {
    const renamings: Renaming[] = [];
    do {
      const from = args.required('a field');
      if (!args.keyword('as'))
        args.fail(`AS and a new name must follow "${from}".`, args.next(), 'Put a name with spaces in double quotes. ');
      renamings.push(new Renaming(from, parseNewName(from, args)));
    } while (!args.atEnd());
    const command = changing(
      (after) => renamings.reduceRight((required, renaming) => renaming.requiredFields(required), after),
      (row) => {
        for (const renaming of renamings) renaming.apply(row);
      },
      (before) => renamings.reduce((columns, renaming) => renaming.columns(columns), before),
    );
    return { ...command, changes: renamings.flatMap(({ from, to }) => [from, to]) };
  },
};

/** Reads the new name after AS, which must have as many wildcards as the old one. */
export function parseNewName(from: string, args: Arguments): string {
  const start = args.next();
  const to = args.required('a new name');
  if (wildcardCount(from) !== wildcardCount(to))
    args.fail(`"${from}" and "${to}" must have the same number of wildcards.`, start);
  return to;
}

class Renaming {
  private readonly pattern;

  constructor(
    readonly from: string,
    readonly to: string,
  ) {
    this.pattern = ordinaryPattern(from);
  }

  apply(row: Row): void {
    const moves = this.moves(row.keys());
    const values = moves.map(([from]) => row.get(from));
    for (const [from] of moves) row.delete(from);
    for (const [i, [, to]] of moves.entries()) setField(row, to, values[i]);
  }

  columns(before: readonly string[]): readonly string[] {
    const moves = new Map(this.moves(before));
    const overwritten = new Set(moves.values());
    return [...new Set(before.flatMap((name) => moves.get(name) ?? (overwritten.has(name) ? [] : name)))];
  }

  requiredFields(after: RequiredFields): RequiredFields {
    const { from, to } = this;
    if (requiresAll(after) || wildcardCount(from) > 1) return requiring([from], after);
    const { captures, isLiteral } = fieldPattern(to);
    const sources = [...after].flatMap((name) => {
      const parts = captures(name);
      return parts ? fillPattern(from, parts) : [];
    });
    return requiring(sources, isLiteral ? notRequiring([from, to], after) : after);
  }

  /** Lists the renames for these fields. A literal name is renamed even if absent, which removes the target field. */
  private moves(names: Iterable<string>): (readonly [from: string, to: string])[] {
    if (this.pattern.isLiteral) return [[this.from, this.to]];
    return [...names].flatMap((name) => {
      const parts = this.pattern.captures(name);
      return parts ? [[name, fillPattern(this.to, parts)] as const] : [];
    });
  }
}
