import { type Command, Option } from 'commander';
import { type ListFormat, listFormatOption, repeated, storeOf } from '../../flags.js';

export function addToken(program: Command): void {
  const token = program.command('token').description("add, list and revoke the tokens of the store's server");
  const tokens = () => import('./run.js');
  const right = new Option('--can <right>', 'all is both, and outputlookup and collect');
  token
    .command('add')
    .description('make a token and print it; only its hash is kept')
    .argument('<name>', 'who or what it is for')
    .addOption(right.choices(['ingest', 'search', 'all']).makeOptionMandatory())
    .option('--index <name>', 'limit it to this index; may be repeated, and the first is where its events go', repeated)
    .option(
      '--lookup <name>',
      'let it use this lookup; may be repeated. With --index or --lookup it has no others',
      repeated,
    )
    .action(async (name: string, { can, index, lookup }, command: Command) =>
      (await tokens()).runAdd(await storeOf(command), { name, can, indexes: index, lookups: lookup }),
    );
  token
    .command('list')
    .description('list the tokens, without their secrets')
    .addOption(listFormatOption())
    .action(async ({ format }: { format: ListFormat }, command: Command) =>
      (await tokens()).runList(await storeOf(command), format),
    );
  token
    .command('revoke')
    .description('end a token at once, even while the server runs')
    .argument('<name>')
    .action(async (name: string, _flags, command: Command) => (await tokens()).runRevoke(await storeOf(command), name));
}
