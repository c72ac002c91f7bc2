import { compileMatcher } from '../../match/matcher.js';
import { ROW_ACCESS, requiringClause, resolveSubsearches } from '../runtime/subsearch.js';
import type { CommandDefinition } from './definition.js';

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
        const matches = compileMatcher(await resolveSubsearches(searchClause, environment), ROW_ACCESS);
        return {
          step(row, emit) {
            if (matches(row)) emit(row);
          },
        };
      },
    };
  },
};
