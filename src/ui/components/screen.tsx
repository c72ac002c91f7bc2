/**
 * The full screen, with a component for each row. A row writes its own text to the terminal, and React ensures that
 * only changed rows do. Ink's `Text` is not used, because Ink lays it out cell by cell, which takes a millisecond a
 * line, and clears a full screen before each frame.
 */

import { useStdout } from 'ink';
import { memo, type ReactElement, useLayoutEffect } from 'react';
import type { Frame } from '../draw/frame.js';

const at = (row: number, column = 0): string => `\x1b[${row + 1};${column + 1}H`;
const ERASE_LINE = '\x1b[2K';
const SHOW_CURSOR = '\x1b[?25h';
const HIDE_CURSOR = '\x1b[?25l';

export function Screen({ lines, cursor }: Frame): ReactElement {
  const { stdout } = useStdout();
  // A parent's effect runs after those of its children, which have moved the cursor.
  useLayoutEffect(() => void stdout.write(cursor ? at(cursor.row, cursor.column) + SHOW_CURSOR : HIDE_CURSOR));
  return (
    <>
      {lines.map((text, row) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row of the screen is known by its number
        <Row key={row} row={row} text={text} />
      ))}
    </>
  );
}

const Row = memo(function Row({ row, text }: { readonly row: number; readonly text: string }): null {
  const { stdout } = useStdout();
  useLayoutEffect(() => void stdout.write(at(row) + ERASE_LINE + text), [stdout, row, text]);
  return null;
});
