import type { Command } from 'commander';
import { formatCount, printable } from '../../base/text.js';
import type { SourceInfo } from '../../ingest/sources.js';
import { type ListFormat, listFormatOption, storeOf } from '../flags.js';
import type { ListColumn } from '../output/list.js';
import { shortPath } from '../output/notices.js';
import { printLines } from '../output/streams.js';

export function addSources(program: Command): void {
  program
    .command('sources')
    .description('list the logs in the store: how each was read, what was guessed, and what was skipped')
    .addOption(listFormatOption())
    .action(async ({ format }: { format: ListFormat }, command: Command) => {
      const sources = (await import('../../ingest/sources.js')).listSources((await storeOf(command)).folder);
      const notes = [...new Set(sources.flatMap((source) => source.notes))];
      const numbers = new Map(notes.map((note, i) => [note, i + 1]));
      const noteColumn: ListColumn<SourceInfo> = {
        title: 'notes',
        cell: (source) => source.notes.map((note) => `[${numbers.get(note)}]`).join(''),
      };
      const columns = notes.length > 0 ? [...COLUMNS, noteColumn] : COLUMNS;
      await (await import('../output/list.js')).printList(sources, format, columns);
      if (format === 'table' && notes.length > 0) {
        await printLines(['', ...notes.map((note, i) => `[${i + 1}] ${printable(note)}`)]);
      }
    });
}

const COLUMNS: readonly ListColumn<SourceInfo>[] = [
  { title: 'source', cell: ({ source }) => shortPath(source) },
  { title: 'index', cell: ({ index }) => index },
  { title: 'sourcetype', cell: ({ sourcetype }) => sourcetype ?? '(skipped)' },
  { title: 'events', isNumeric: true, cell: ({ events }) => formatCount(events) },
  { title: 'earliest', cell: ({ earliest }, { minute }) => (earliest ? minute(Date.parse(earliest) * 1000) : '') },
  { title: 'latest', cell: ({ latest }, { minute }) => (latest ? minute(Date.parse(latest) * 1000) : '') },
];
