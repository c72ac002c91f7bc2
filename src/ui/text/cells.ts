/** Measures and fits text by the cells that it takes on a terminal. */

import stringWidth from 'string-width';

const PLAIN = /^[\x20-\x7e]*$/;

export function widthOf(text: string): number {
  return PLAIN.test(text) ? text.length : stringWidth(text);
}

export function padded(text: string, width: number, side: 'left' | 'right' = 'right'): string {
  const padding = ' '.repeat(Math.max(width - widthOf(text), 0));
  return side === 'left' ? padding + text : text + padding;
}

/** Cuts a line with no colours into pieces that fit, after a space where there is one. Nothing is left out. */
export function wrapped(line: string, width: number): string[] {
  if (widthOf(line) <= width) return [line];
  const pieces: string[] = [];
  let piece = '';
  let used = 0;
  for (const character of line) {
    const cells = widthOf(character);
    if (used + cells > width && piece !== '') {
      const space = piece.lastIndexOf(' ') + 1;
      const cut = space > piece.length / 2 ? space : piece.length;
      pieces.push(piece.slice(0, cut));
      piece = piece.slice(cut);
      used = widthOf(piece);
    }
    piece += character;
    used += cells;
  }
  return [...pieces, piece];
}
