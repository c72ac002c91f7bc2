import { type Command, Option } from 'commander';
import { plural, printable } from '../../../base/text.js';
import { EXIT } from '../../failure.js';
import { storeOf } from '../../flags.js';
import { printLines } from '../../output/streams.js';

interface FsckFlags {
  readonly index?: string;
  readonly repair?: boolean;
  readonly dropMissing?: boolean;
}

export function addFsck(program: Command): void {
  program
    .command('fsck')
    .description('verify every checksum, in cold, frozen and remote buckets too')
    .option('--index <name>', 'only this index')
    .option('--repair', 'rebuild what can be rebuilt, and save what is intact of the rest')
    .addOption(
      new Option('--drop-missing', 'repair, and give up buckets whose journal is gone').implies({ repair: true }),
    )
    .addHelpText(
      'after',
      '\nIt exits with 0 if the store is sound or has been repaired, and 2 if damage is left or S3 is out of reach.',
    )
    .action(runFsck);
}

async function runFsck(flags: FsckFlags, command: Command): Promise<void> {
  const { fsck } = await import('../../../store/repair/fsck.js');
  const counts = { repaired: 0, damaged: 0, unchecked: 0 };
  let printing: Promise<unknown> = Promise.resolve();
  const buckets = await fsck((await storeOf(command)).folder, {
    ...flags,
    onFinding({ fault, isRepaired, isUnchecked, outcome }) {
      const label = isRepaired ? 'repaired' : isUnchecked ? 'unchecked' : 'damaged';
      counts[label]++;
      const line = `${label}: ${fault}${outcome ? ` ${outcome}` : ''}`;
      printing = printing.then(() => printLines([printable(line)]));
    },
  });
  await printing;
  const { repaired, damaged, unchecked } = counts;
  const faults = flags.repair
    ? `${plural(repaired, 'fault')} repaired, ${damaged} left.`
    : `${plural(damaged, 'fault')}. Run "logidx fsck --repair".`;
  const verdict = repaired + damaged > 0 ? faults : 'no damage.';
  const others = unchecked > 0 ? ' For the others, check the network and the AWS_* settings.' : '';
  await printLines([`Checked ${plural(buckets, 'bucket')}: ${verdict}${others}`]);
  if (damaged + unchecked > 0) process.exitCode = EXIT.failure;
}
