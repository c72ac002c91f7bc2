import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clauseText } from '../../../src/match/clause.js';
import { quote } from '../../../src/match/cursor.js';
import { compileMatcher } from '../../../src/match/matcher.js';
import { QueryParser } from '../../../src/spl/parse/parse.js';
import { ROW_ACCESS } from '../../../src/spl/runtime/subsearch.js';

const commandOf = (text) => new QueryParser({ warn() {} }).stepsText(text)[0].command;

test.each([
  [String.raw`regex "order \d{7} after 8\d\d ms"`, '"*order *" AND "* after *" AND 8*'],
  [String.raw`regex "^error\s+(disk|network)\b"`, 'error AND (disk* OR network*)'],
  ['regex "timeout|.+"', '*'],
  ['regex "colou?rful"', '*colo* AND *rful*'],
  ['regex user="^(?i)admin"', 'user=admin*'],
  ['regex user!="admin"', '*'],
  ['where user="bob" AND bytes>5', 'user=bob'],
  ['where user IN ("al", "bo") OR like(uri, "/api/%")', 'user=al OR user=bo OR uri=/api/*'],
  ['where match(_raw, "refused")', '*refused*'],
  ['where NOT user="bob"', '*'],
  ['where user="bob" OR bytes>5', '*'],
  ['where status=200', '*'],
])('%s requires %s', (text, clause) => {
  expect(clauseText(commandOf(text).impliedClause)).toBe(clause);
});

// Few pieces, so that patterns match: words, token edges, odd case folds, marks, and text that has a decoding.
const PIECES = ['abc', 'ABC', 's', 'ſ', 'é', 'Σ', 'ς', '1', ' ', '-', '\n', '*', '\u0301', '日', '%41'];
const piece = fc.constantFrom(...PIECES);
const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));

const { regex } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: piece.map((literal) => literal.replace('*', '\\*')) },
    { weight: 2, arbitrary: fc.constantFrom('.', '\\s', '\\W', '[ -]', '[^a]', '^', '$', '\\z', '\\b', '(?:\\B)') },
    fc
      .tuple(fc.constantFrom('(', '(?i:', '(?m:', '(?>', '(?=', '(?!'), tie('regex'))
      .map((parts) => `${parts.join('')})`),
  ),
  regex: fc
    .array(
      fc.array(fc.tuple(tie('atom'), fc.constantFrom('', '', '', '', '?', '*', '+', '{2}')), {
        minLength: 1,
        maxLength: 3,
      }),
      { minLength: 1, maxLength: 2 },
    )
    .map((options) => options.map((atoms) => atoms.flat().join('')).join('|')),
}));

const field = fc.constantFrom('_raw', 'f');
const likePattern = fc
  .array(fc.oneof(piece, fc.constantFrom('%', '_')), { maxLength: 4 })
  .map((parts) => parts.join(''));
const comparison = fc.oneof(
  fc.tuple(field, regex).map(([name, pcre]) => `match(${name}, ${quote(pcre)})`),
  fc.tuple(field, likePattern).map(([name, pattern]) => `like(${name}, ${quote(pattern)})`),
  fc.tuple(field, piece).map(([name, value]) => `${name}=${quote(value)}`),
);

test.each([
  [
    'regex',
    fc
      .tuple(field, fc.constantFrom('', '(?i)', '(?m)'), regex)
      .map(([name, options, pcre]) => `regex ${name}=${quote(options + pcre)}`),
  ],
  [
    'where',
    fc
      .tuple(comparison, fc.constantFrom('AND', 'OR', 'AND NOT', 'OR NOT', 'XOR'), comparison)
      .map((parts) => `where ${parts.join(' ')}`),
  ],
])('every row that %s keeps passes the clause that it requires', (_, commands) => {
  let keptAndPruned = 0;
  fc.assert(
    fc.property(
      commands,
      fc.array(fc.oneof(text, text, fc.tuple(text, text)), { minLength: 40, maxLength: 40 }),
      (written, values) => {
        const command = commandOf(written);
        const passes = compileMatcher(command.impliedClause, ROW_ACCESS);
        const stage = command.start();
        for (const value of values) {
          stage.step(
            new Map([
              ['_raw', value],
              ['f', value],
            ]),
            (row) => {
              if (clauseText(command.impliedClause) !== '*') keptAndPruned++;
              expect(passes(row)).toBe(true);
            },
          );
        }
      },
    ),
    { seed: 1, numRuns: 1500 },
  );
  expect(keptAndPruned).toBeGreaterThan(200);
});
