/**
 * Generalises shapes into templates, by finding the variable words that look ordinary, such as user names. A position
 * is variable if otherwise equal shapes have many words there. The result does not depend on the shapes' order.
 */

import { groupBy } from '../../../base/group-by.js';
import { MESSAGE_MARK, PATH_MARK, VARIES } from './shape.js';

/** The distinct words that make a position variable. Two or three are usually different messages: up and down. */
const MIN_VARIANTS = 4;
/** The same threshold for a URL path. It is higher because a site has many fixed routes. */
const MIN_PATH_VARIANTS = 30;
/** Shorter messages are not generalised, because their one or two words usually say what happened. */
const MIN_WORDS = 3;
const MAX_VARYING_POSITION = 40;
const ROUNDS = 2;

interface Template {
  readonly words: string[];
  readonly shapes: string[];
}

/** Maps each shape to its template. A shape that is its own template is left out. */
export function generalise(shapes: Iterable<string>): Map<string, string> {
  const families = new Map<string, Template[]>();
  for (const shape of shapes) {
    const mark = shape.indexOf(MESSAGE_MARK) + 1;
    const words = shape.slice(mark).split(' ');
    if (words.length < MIN_WORDS) continue;
    // Request paths are compared regardless of method and status, which do not affect which parts vary.
    const label = words[0].startsWith(PATH_MARK) ? '' : shape.slice(0, mark);
    const key = `${words.length} ${label}${words[0]}`;
    const template = { words, shapes: [shape] };
    if (!families.get(key)?.push(template)) families.set(key, [template]);
  }
  const templates = new Map<string, string>();
  for (let family of families.values()) {
    const positions = Math.min(family[0].words.length, MAX_VARYING_POSITION);
    for (let round = 0; round < ROUNDS; round++) {
      for (let position = 1; position < positions && family.length > 1; position++) family = mergedAt(family, position);
    }
    for (const { words, shapes: members } of family) {
      const message = words.join(' ');
      for (const shape of members) {
        const template = shape.slice(0, shape.indexOf(MESSAGE_MARK) + 1) + message;
        if (shape !== template) templates.set(shape, template);
      }
    }
  }
  return templates;
}

function mergedAt(family: Template[], position: number): Template[] {
  if (family.every(({ words }) => words[position] === family[0].words[position])) return family;
  const alike = groupBy(family, ({ words }) => words.with(position, '').join(' '));
  return [...alike.values()].flatMap((group) => {
    const variants = [...new Set(group.map(({ words }) => words[position]))];
    const enough = group[0].words[0].startsWith(PATH_MARK) ? MIN_PATH_VARIANTS : MIN_VARIANTS;
    const varies = variants.length >= enough || (variants.length > 1 && variants.includes(VARIES));
    // A key=value word that is still unmasked says what happened, so it is never generalised.
    if (!varies || variants.some((word) => /[="]/.test(word))) return group;
    return { words: group[0].words.with(position, VARIES), shapes: group.flatMap(({ shapes }) => shapes) };
  });
}
