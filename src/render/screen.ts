/** Describes the terminal or pipe that output goes to. Nothing in this folder loads Ink, so pipes can use it too. */

import { styleText } from 'node:util';
import { strftime } from '../time/strftime.js';
import { type Zone, zoneNamed } from '../time/zone.js';

export type Style = Parameters<typeof styleText>[0];

export interface Screen {
  readonly isTerminal: boolean;
  /** The width in cells, which is infinite for a pipe. */
  readonly width: number;
  readonly zone: Zone;
  paint(style: Style, text: string): string;
  /** Formats a time in microseconds, to the minute. */
  minute(micros: number): string;
}

const DEFAULT_WIDTH = 80;

/** Describes a stream. With no stream, it describes a pipe. */
export function screenOf(stream: NodeJS.WriteStream | undefined, zone: Zone = zoneNamed(undefined)): Screen {
  const isTerminal = Boolean(stream?.isTTY);
  const hasColours = isTerminal && stream?.hasColors();
  return {
    isTerminal,
    width: isTerminal ? stream?.columns || DEFAULT_WIDTH : Number.POSITIVE_INFINITY,
    zone,
    paint: (style, text) => (hasColours && text !== '' ? styleText(style, text) : text),
    minute: (micros) => strftime('%Y-%m-%d %H:%M', micros, zone),
  };
}
