/** Mentions names such as `IOException`, which a search for the whole word `Exception` leaves out. */

import { type Clause, combine, mapTests } from '../../match/clause.js';
import { quote } from '../../match/cursor.js';
import { textOf } from '../../spl/rows/row.js';
import { commonestFirst, type Probe } from './probe.js';

const MAX_WORDS = 3;
const SAMPLE_EVENTS = 100;
const NAMES_SHOWN = 3;
const MAX_TEXT_CHARACTERS = 20_000;

export async function* longerWords(probe: Probe): AsyncGenerator<string> {
  const clause = combine('and', probe.parts);
  const words = wantedWords(clause);
  for (const part of words.slice(0, MAX_WORDS)) {
    const { pattern } = part;
    const capital = pattern[0].toUpperCase() + pattern.slice(1).toLowerCase();
    // The word is one hump of a name in camel case.
    const hump = `[A-Za-z0-9]${capital}(?![a-z])|${capital}[A-Z]`;
    const longer = mapTests(clause, (test) => (test === part ? { ...part, pattern: `*${pattern}*` } : test));
    const parts: Clause[] = [longer, { ...part, pattern: `*${pattern}*` }, { kind: 'not', operand: clause }];
    const steps = `regex ${quote(hump)} | head ${SAMPLE_EVENTS} | table _raw`;
    const rows = await probe.rows(parts, steps, { range: probe.range, keepsList: true });
    const isLonger = new RegExp(hump);
    const tokens = rows.flatMap(
      (row) =>
        textOf(row.get('_raw') ?? '')
          .slice(0, MAX_TEXT_CHARACTERS)
          .match(/[A-Za-z\d]{5,60}/g) ?? [],
    );
    const names = commonestFirst(tokens.filter((token) => isLonger.test(token)));
    if (names.length === 0) continue;
    const wildcard = names.every((name) => name.endsWith(capital)) ? `*${pattern}` : `*${pattern}*`;
    const shown = names.slice(0, NAMES_SHOWN).join(', ') + (names.length > NAMES_SHOWN ? ' and others' : '');
    yield `${pattern} finds only the whole word, and not ${shown}. To include ${names.length > 1 ? 'them' : 'that'}, write ${wildcard}`;
  }
}

function wantedWords(clause: Clause): Extract<Clause, { kind: 'text' }>[] {
  if ('operands' in clause) return clause.operands.flatMap(wantedWords);
  return clause.kind === 'text' && /^[a-z]{4,30}$/i.test(clause.pattern) ? [clause] : [];
}
