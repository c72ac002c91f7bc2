import { compileMatcher } from '../../match/matcher.js';
import type { CommandDefinition } from '../command.js';
import { clauseNeeds, ROW_ACCESS, resolveFilter } from '../runtime/subsearch.js';

export const search: CommandDefinition = {
  name: 'search',
  syntax: 'search CLAUSE',
  summary: 'Keeps the rows that match a search clause. Bare terms look in _raw.',
  example: 'error | search user=bob',
  parse(args) {
    const filter = args.filter();
    return {
      kind: 'streaming',
      impliedClause: filter.clause,
      requiredFields: (after) => clauseNeeds(filter.clause, after),
      async start(environment) {
        const matches = compileMatcher(await resolveFilter(filter, environment), ROW_ACCESS);
        return {
          step(row, emit) {
            if (matches(row)) emit(row);
          },
        };
      },
    };
  },
};
