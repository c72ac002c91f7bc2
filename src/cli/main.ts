/** The `logidx` command. Each subcommand loads its code only when it runs, which keeps a small search quick. */

import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addAlerts } from './commands/alerts/command.js';
import { addCluster } from './commands/cluster/command.js';
import { addConfig } from './commands/config/command.js';
import { addExplain } from './commands/explain/command.js';
import { addForward } from './commands/forward/command.js';
import { addHelp } from './commands/help/command.js';
import { addIngest } from './commands/ingest/command.js';
import { addManual } from './commands/manual/command.js';
import { addSearch } from './commands/search/command.js';
import { addServe } from './commands/serve/command.js';
import { addSources } from './commands/sources/command.js';
import { addStoreCommands } from './commands/store-commands.js';
import { addToken } from './commands/token/command.js';
import { addUi } from './commands/ui/command.js';
import { EXIT, reportFailure } from './failure.js';
import { exclusionHint, refuseEmptyFlags, withColourValue } from './flags.js';
import { print, sayStyled } from './output/streams.js';

const program = new Command('logidx')
  .description("Indexes logs, and searches them with Splunk's language.")
  .version(manifest.version)
  .option('--data <dir>', 'the store (default: LOGIDX_DATA, else the nearest .logidx)')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({
    // Commander's own writes would crash on a closed pipe, as after `logidx --help | head`.
    writeOut: (text) => void print(text).catch(reportFailure),
    writeErr: (text) => sayStyled(text.replace(/\n$/, '')),
    outputError: (text, write) => write(text.replace(/^error:/, 'logidx:') + exclusionHint(text)),
  })
  .showHelpAfterError('Add --help to see the usage.')
  .addHelpText(
    'after',
    '\nStart with:\n  logidx search error --in ./logs\n  logidx ingest ./logs\n  logidx search "error user=bob"\n  logidx ui',
  )
  .hook('preAction', (_program, command) => refuseEmptyFlags(command))
  .exitOverride();

for (const add of [
  addIngest,
  addSearch,
  addUi,
  addExplain,
  addSources,
  addConfig,
  addStoreCommands,
  addServe,
  addAlerts,
  addToken,
  addForward,
  addCluster,
  addManual,
  addHelp,
])
  add(program);

program.parseAsync(withColourValue(process.argv)).catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.success : EXIT.failure;
  else reportFailure(error);
});
