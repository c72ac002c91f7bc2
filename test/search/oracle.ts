/** The rules of matching, stated as slowly and plainly as possible. It shares no code with the product. */

const isMark = (character) => /\p{M}/u.test(character);
const isAlone = (character) => /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]/u.test(character);
const isWord = (character) => /[\p{L}\p{N}]/u.test(character) && !isAlone(character);
const fold = (text) => [...text].map((character) => ({ ς: 'σ', İ: 'i' })[character] ?? character.toLowerCase());

const uncolour = (text) => text.replace(/\x1b\[[\d;]*m/g, '');
const unescapeJson = (text) => text.replace(/\\(u[\da-f]{4}|["\\/bfnrt])/gi, (pair) => tryJson(pair));
const unpercent = (text) =>
  text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());

function tryJson(pair) {
  try {
    return JSON.parse(`"${pair}"`);
  } catch {
    return pair;
  }
}

function readings(text) {
  return [
    text,
    uncolour(text),
    unescapeJson(text),
    uncolour(unescapeJson(text)),
    unpercent(uncolour(unescapeJson(text))),
  ];
}

/** For each place between characters, whether a token goes across it. */
function joints(characters) {
  let isInToken = false;
  return characters.map((character) => {
    const joins = isInToken && (isWord(character) || isMark(character));
    if (!isMark(character)) isInToken = isWord(character);
    return joins;
  });
}

/** Whether the pattern fits from `at` up to a place that `canEnd`. */
function fits(pattern, characters, at, canEnd) {
  if (pattern.length === 0) return canEnd(at);
  if (pattern[0] !== '*') return characters[at] === pattern[0] && fits(pattern.slice(1), characters, at + 1, canEnd);
  for (let next = at; next <= characters.length; next++)
    if (fits(pattern.slice(1), characters, next, canEnd)) return true;
  return false;
}

function hasTerm(text, term, matchCase) {
  const spell = matchCase ? (some) => [...some] : fold;
  return readings(text).some((reading) => {
    const characters = spell(reading);
    const joined = joints(characters);
    return [...characters, ''].some((_, at) => !joined[at] && fits(spell(term), characters, at, (end) => !joined[end]));
  });
}

const equals = (value, pattern) => fits(fold(pattern), fold(value), 0, (end) => end === [...value].length);

/** An event is `{ text, seconds, fields }`, whose fields are known from how it was made. */
export function holds(query, event) {
  const value = event.fields[query.field];
  switch (query.kind) {
    case 'term':
      return hasTerm(event.text, query.text, query.matchCase);
    case '=':
      return value !== undefined && equals(value, query.text);
    case '!=':
      return value !== undefined && !equals(value, query.text);
    case '>':
      return value !== undefined && Number(value) > Number(query.text);
    case 'NOT':
      return !holds(query.operand, event);
    case 'AND':
      return query.operands.every((operand) => holds(operand, event));
    case 'OR':
      return query.operands.some((operand) => holds(operand, event));
  }
}

export function queryText(query) {
  const quoted = `"${query.text?.replace(/["\\]/g, '\\$&')}"`;
  if (query.kind === 'term') return query.matchCase ? `CASE(${quoted})` : quoted;
  if (query.kind === 'NOT') return `NOT ${queryText(query.operand)}`;
  if (query.operands) return `(${query.operands.map(queryText).join(` ${query.kind} `)})`;
  return `${query.field}${query.kind}${quoted}`;
}
