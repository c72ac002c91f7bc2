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
    .addHelpText('after', '\nIt exits with 0 if the store is sound or has been repaired, and 2 if damage is left.')
    .action(runFsck);
}

async function runFsck(flags: FsckFlags, command: Command): Promise<void> {
  const { fsck } = await import('../../../store/repair/fsck.js');
  let [found, left] = [0, 0];
  let printing: Promise<unknown> = Promise.resolve();
  const buckets = await fsck((await storeOf(command)).folder, {
    ...flags,
    onFinding({ fault, isRepaired, outcome }) {
      found++;
      if (!isRepaired) left++;
      const line = `${isRepaired ? 'repaired' : 'damaged'}: ${fault}${outcome ? ` ${outcome}` : ''}`;
      printing = printing.then(() => printLines([printable(line)]));
    },
  });
  await printing;
  const verdict = flags.repair
    ? `${plural(found - left, 'fault')} repaired, ${left} left.`
    : `${plural(found, 'fault')}. Run "logidx fsck --repair".`;
  await printLines([`Checked ${plural(buckets, 'bucket')}: ${found === 0 ? 'no damage.' : verdict}`]);
  if (left > 0) process.exitCode = EXIT.failure;
}
