/**
 * Finds the words that vary without looking as if they would, such as names: those at a place where shapes that are
 * otherwise the same have many different words. The result depends on which shapes there are, and not on their order.
 */

import { MESSAGE_MARK, PATH_MARK, VARIES } from './shape.js';

/** Two or three words in one place are more often different messages: opened and closed, up and down. */
const MIN_VARIANTS = 4;
/** A site has many more routes than that. */
const MIN_PATH_VARIANTS = 30;
/** A message's first word mostly says what happened, and so does a second one if there is no third. */
const MIN_WORDS = 3;
const MAX_VARYING_PLACE = 40;
const ROUNDS = 2;

interface Template {
  readonly words: string[];
  readonly shapes: string[];
}

/** The template of each shape that is not its own. */
export function generalise(shapes: Iterable<string>): Map<string, string> {
  const families = new Map<string, Template[]>();
  for (const shape of shapes) {
    const mark = shape.indexOf(MESSAGE_MARK) + 1;
    const words = shape.slice(mark).split(' ');
    if (words.length < MIN_WORDS) continue;
    // A path's parts vary alike whatever the method and the status.
    const label = words[0].startsWith(PATH_MARK) ? '' : shape.slice(0, mark);
    addTo(families, `${words.length} ${label}${words[0]}`, { words, shapes: [shape] });
  }
  const templates = new Map<string, string>();
  for (let family of families.values()) {
    const places = Math.min(family[0].words.length, MAX_VARYING_PLACE);
    for (let round = 0; round < ROUNDS; round++) {
      for (let place = 1; place < places && family.length > 1; place++) family = mergedAt(family, place);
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

function mergedAt(family: Template[], place: number): Template[] {
  if (family.every(({ words }) => words[place] === family[0].words[place])) return family;
  const alike = new Map<string, Template[]>();
  for (const template of family) addTo(alike, template.words.with(place, '').join(' '), template);
  return [...alike.values()].flatMap((group) => {
    const variants = [...new Set(group.map(({ words }) => words[place]))];
    const enough = group[0].words[0].startsWith(PATH_MARK) ? MIN_PATH_VARIANTS : MIN_VARIANTS;
    const varies = variants.length >= enough || (variants.length > 1 && variants.includes(VARIES));
    // The words of key=value that are left say what happened.
    if (!varies || variants.some((word) => /[="]/.test(word))) return group;
    return { words: group[0].words.with(place, VARIES), shapes: group.flatMap(({ shapes }) => shapes) };
  });
}

function addTo(lists: Map<string, Template[]>, key: string, template: Template): void {
  const list = lists.get(key);
  if (list) list.push(template);
  else lists.set(key, [template]);
}
