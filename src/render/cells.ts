/** Measures and fits text by the cells that it takes on a terminal. */

import stringWidth from 'string-width';

/** Each of these takes one cell: ASCII, accented Latin, and the arrows, lines and blocks that pictures are made of. */
const PLAIN = /^[\x20-\x7e\xae-\u02af…←-↓─-▟▲▶▸◆●❯\u2801-\u28ff]*$/;
/** A character with its marks, and whatever is joined to it. `Intl.Segmenter` is quadratic on a long text. */
const CLUSTER = /\p{RI}{2}|[\s\S](?:\u200d\p{Extended_Pictographic}|[\p{M}\p{Emoji_Modifier}]){0,30}/uy;
const MAX_KNOWN_CLUSTERS = 20_000;

const clusterWidths = new Map<string, number>();

/** The width in cells of a text that has no escape codes. */
export function widthOf(text: string): number {
  return PLAIN.test(text) ? text.length : measured(text, Number.POSITIVE_INFINITY).cells;
}

/** How many UTF-16 units from the start of the text fit in the width, with no character cut in two. */
export function fittingLength(text: string, width: number): number {
  const maxWidth = Math.max(width, 0);
  return PLAIN.test(text.slice(0, maxWidth + 1)) ? Math.min(text.length, maxWidth) : measured(text, maxWidth).length;
}

function measured(text: string, maxWidth: number): { length: number; cells: number } {
  let [length, cells] = [0, 0];
  while (length < text.length) {
    CLUSTER.lastIndex = length;
    const [cluster] = CLUSTER.exec(text) as RegExpExecArray;
    if (clusterWidths.size >= MAX_KNOWN_CLUSTERS) clusterWidths.clear();
    const width = clusterWidths.get(cluster) ?? stringWidth(cluster);
    clusterWidths.set(cluster, width);
    if (cells + width > maxWidth) break;
    length += cluster.length;
    cells += width;
  }
  return { length, cells };
}

export function padded(text: string, width: number, side: 'left' | 'right' = 'right'): string {
  const padding = ' '.repeat(Math.max(width - widthOf(text), 0));
  return side === 'left' ? padding + text : text + padding;
}

/** Wraps a line that has no colour codes, after a space where possible. No character is dropped. */
export function wrapped(line: string, width: number): string[] {
  if (widthOf(line) <= width) return [line];
  const lines: string[] = [];
  let current = '';
  let used = 0;
  for (const character of line) {
    const cells = widthOf(character);
    if (used + cells > width && current !== '') {
      const space = current.lastIndexOf(' ') + 1;
      const cut = space > current.length / 2 ? space : current.length;
      lines.push(current.slice(0, cut));
      current = current.slice(cut);
      used = widthOf(current);
    }
    current += character;
    used += cells;
  }
  return [...lines, current];
}
