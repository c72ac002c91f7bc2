// The Markdown that the benchmark prints. Progress goes to standard error.

import { availableParallelism, cpus, release, totalmem, type } from 'node:os';

export const MEBIBYTE = 2 ** 20;
const MAX_MEMORY_BYTES = 512 * MEBIBYTE;

export const progress = (text) => console.error(`${text} ...`);
export const count = (number) => Math.round(number).toLocaleString('en-US');
export const size = (bytes) => `${count(bytes / MEBIBYTE)} MiB`;
export const time = ({ milliseconds }) =>
  milliseconds < 2000 ? `${count(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

/** The cells for a ratio, its target, and whether the target is met. */
export function ratio(value, target) {
  const shown = (number) => number.toFixed(number < 0.2 ? 3 : 2);
  if (target === undefined) return [shown(value), '', ''];
  return [shown(value), shown(target), value <= target ? 'yes' : '**no**'];
}

export const versus = (ours, theirs, target) => [
  time(ours),
  time(theirs),
  ...ratio(ours.milliseconds / theirs.milliseconds, target),
];

export function memory({ peakBytes }) {
  return peakBytes <= MAX_MEMORY_BYTES ? size(peakBytes) : `**${size(peakBytes)}, over ${size(MAX_MEMORY_BYTES)}**`;
}

/** Prints a table's head, and gives a function that prints a row, so that rows show as they are measured. */
export function table(title, columns) {
  const row = (...cells) => console.log(`| ${columns.map((_, i) => cells[i] ?? '').join(' | ')} |`);
  console.log(`\n## ${title}\n`);
  row(...columns);
  row(...columns.map(() => '---'));
  return row;
}

export function printSetting({ corpus, runs }, versions) {
  console.log(`# logidx on ${size(corpus.bytes)} in ${count(corpus.files.length)} files\n`);
  console.log(
    `- ${availableParallelism()} cores of ${cpus()[0]?.model}, ${size(totalmem())} of memory, ${type()} ${release()}`,
  );
  console.log(`- ${[`Node ${process.versions.node}`, ...versions].join(', ')}`);
  console.log(
    `- Whole processes, taken in turn with their peers; the median of ${runs} ${runs === 1 ? 'run' : 'runs'}`,
  );
  if (corpus.isDefault) return;
  console.log(
    '- Not the default corpus: a search with no answer for it is checked against its peer or `--scan`. Targets are meant for 1 GiB and 10 GiB.',
  );
}
