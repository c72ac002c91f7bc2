import type { Command } from 'commander';
import { formatBytes, formatCount, formatShare, plural } from '../../../base/text.js';
import type { BucketInfo } from '../../../index.js';
import { type ListFormat, listFormatOption, storeOf } from '../../flags.js';
import type { ListColumn } from '../../output/list.js';
import { say } from '../../output/streams.js';

export function addBuckets(program: Command): void {
  program
    .command('buckets')
    .description('list the buckets, with their sizes and Bloom filters')
    .addOption(listFormatOption())
    .action(async ({ format }: { format: ListFormat }, command: Command) => {
      const buckets = await (await storeOf(command)).buckets();
      await (await import('../../output/list.js')).printList(buckets, format, COLUMNS);
      if (format === 'table') say(totals(buckets));
    });
}

function figure(
  title: string,
  read: (bucket: BucketInfo) => number | undefined,
  format: (value: number) => string,
): ListColumn<BucketInfo> {
  const cell = (bucket: BucketInfo): string => {
    const value = read(bucket);
    return value === undefined ? '' : format(value);
  };
  return { title, isNumeric: true, cell };
}

const COLUMNS: readonly ListColumn<BucketInfo>[] = [
  { title: 'id', cell: ({ id }) => id },
  { title: 'index', cell: ({ index }) => index },
  { title: 'state', cell: ({ state }) => state },
  { title: 'earliest', cell: ({ earliest }, { minute }) => minute(Date.parse(earliest) * 1000) },
  { title: 'latest', cell: ({ latest }, { minute }) => minute(Date.parse(latest) * 1000) },
  figure('events', ({ events }) => events, formatCount),
  figure('raw', ({ rawBytes }) => rawBytes, formatBytes),
  figure('disk', ({ diskBytes }) => diskBytes, formatBytes),
  figure('terms', ({ terms }) => terms || undefined, formatCount),
  figure(
    'bits/term',
    ({ bitsPerTerm }) => bitsPerTerm,
    (bits) => bits.toFixed(1),
  ),
  figure('fill', ({ fill }) => fill, formatShare),
  figure('false pos.', ({ falsePositiveRate }) => falsePositiveRate, formatShare),
];

function totals(buckets: readonly BucketInfo[]): string {
  const sum = (name: 'events' | 'rawBytes' | 'diskBytes'): number =>
    buckets.reduce((total, bucket) => total + bucket[name], 0);
  const share = formatShare(sum('diskBytes') / (sum('rawBytes') || 1));
  const sizes = `${formatBytes(sum('rawBytes'))} of logs in ${formatBytes(sum('diskBytes'))} (${share})`;
  return `${plural(buckets.length, 'bucket')}, ${plural(sum('events'), 'event')}, ${sizes}`;
}
