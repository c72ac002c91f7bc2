import { parseCondition } from '../eval/index.js';
import type { CommandDefinition } from './definition.js';
import { filtering } from './shared/builders.js';

export const where: CommandDefinition = {
  name: 'where',
  syntax: 'where TEST',
  summary: 'Keeps the rows on which an eval test is true. Case counts, and a bare word is a field.',
  example: '* | where bytes > 2*average AND like(uri, "/api/%")',
  parse(args) {
    const { fields, impliedClause, test } = parseCondition(args);
    if (!args.cursor.atCommandEnd())
      args.fail(
        'An operator is needed here.',
        args.cursor.mark(),
        'Join tests with AND or OR, and put text in double quotes. ',
      );
    return filtering(fields, impliedClause, test);
  },
};
