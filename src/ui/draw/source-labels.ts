/** Names an event's source in a few cells, so that sources which differ look different. */

import { textIn } from '../../explore/rows.js';
import type { Labels } from '../../render/labels.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { cellsIn, cut, oneLine, type Styles } from './pen.js';

const SOURCE_STYLES: readonly Styles[] = ['cyan', 'magenta', 'green', 'blue'];
const MIN_NAME_CELLS = 4;

/** Of a label such as `web1/nginx/access`, only the first part and the last tell it from others. */
export function labelOf(row: FoundRow, labels: Labels): string {
  const parts = oneLine(labels.of(textIn(row, 'source'), textIn(row, 'host'), textIn(row, '_raw'))).split('/');
  return parts.length > 2 ? `${parts[0] || parts[1]}/${parts.at(-1)}` : parts.join('/');
}

/** Names of machines and pods mostly differ at their ends, so those are kept. */
export function shortened(label: string, width: number): string {
  const slash = label.indexOf('/');
  if (cellsIn(label) <= width || slash < 0) return cut(label, width);
  const [folder, name] = [label.slice(0, slash), label.slice(slash)];
  const available = Math.min(cellsIn(folder), width - Math.min(cellsIn(name), MIN_NAME_CELLS + 1));
  const excess = cellsIn(folder) - available;
  return (excess > 0 ? `…${cut(folder, available, excess + 1)}` : folder) + cut(name, width - available);
}

/** Each new source gets the next colour, so that the few that are visible differ. */
const sourceStyles = new Map<string, Styles>();

export function sourceStyle(label: string): Styles {
  if (!sourceStyles.has(label)) sourceStyles.set(label, SOURCE_STYLES[sourceStyles.size % SOURCE_STYLES.length]);
  return sourceStyles.get(label);
}
