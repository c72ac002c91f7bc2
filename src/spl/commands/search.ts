import { compileMatcher } from '../../match/matcher.js';
import type { CommandDefinition } from '../command.js';
import { ROW_ACCESS, requiringClause, resolveFilter } from '../runtime/subsearch.js';

export const search: CommandDefinition = {
  name: 'search',
  syntax: 'search CLAUSE',
  summary: 'Keeps the rows that match a search clause. Bare terms look in _raw.',
  example: 'error | search user=bob',
  parse(args) {
    const searchClause = args.searchClause();
    return {
      kind: 'streaming',
      impliedClause: searchClause.clause,
      requiredFields: (after) => requiringClause(searchClause.clause, after),
      async start(environment) {
        const matches = compileMatcher(await resolveFilter(searchClause, environment), ROW_ACCESS);
        return {
          step(row, emit) {
            if (matches(row)) emit(row);
          },
        };
      },
    };
  },
};
