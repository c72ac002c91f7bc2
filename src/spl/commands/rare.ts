import type { CommandDefinition } from './definition.js';
import { parseRanking, RANKING_SYNTAX } from './top.js';

export const rare: CommandDefinition = {
  name: 'rare',
  syntax: `rare ${RANKING_SYNTAX}`,
  summary: 'Gives the least common values, with their counts and percentages. A limit of 0 gives all.',
  example: '* | rare user BY host',
  parse: (args) => parseRanking(args, 'rare', 1),
};
