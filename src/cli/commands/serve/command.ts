import { type Command, InvalidArgumentError } from 'commander';
import { seconds, storeOf, wholeNumber } from '../../flags.js';

const LOOPBACK = '127.0.0.1';

export function addServe(program: Command): void {
  program
    .command('serve')
    .description(
      "take events by Splunk's HEC, OTLP, Loki's push and syslog; serve the search page and REST API; run alerts",
    )
    .option('--port <port>', 'for everything over HTTP; 0 takes a free one', port, 8088)
    .option('--bind <address>', 'the address to listen on; 0.0.0.0 is all of them', address, LOOPBACK)
    .option('--tls-cert <file>', 'serve HTTPS with this PEM certificate')
    .option('--tls-key <file>', "the certificate's key")
    .option('--syslog-tcp <port>', 'take syslog over TCP, from anyone who can reach the port', port)
    .option('--syslog-udp <port>', 'the same over UDP', port)
    .option('--syslog-index <name>', 'the index that syslog goes to (default: main)')
    .option('--search-timeout <seconds>', 'the longest that a search may take (default: 600)', seconds)
    .option('--cluster <url>', 'be a node of the cluster on this NATS, such as nats://HOST:4222')
    .option('--remote <url>', "the cluster's buckets, as s3://bucket/prefix")
    .option(
      '--replicas <count>',
      'how many NATS servers keep each batch and commit (default: as before, or 3; a lone NATS needs 1)',
      upTo(5),
    )
    .option('--partitions <count>', 'the most nodes that can index; fixed by the first node (default: 8)', upTo(256))
    .addHelpText(
      'after',
      '\nThe main token is LOGIDX_TOKEN, or is made and printed at the first start. "logidx token" adds others.',
    )
    .action(async (flags, command: Command) => (await import('./run.js')).runServe(await storeOf(command), flags));
}

function upTo(max: number): (text: string) => number {
  return (text) => {
    const count = wholeNumber(text);
    if (count < 1 || count > max) throw new InvalidArgumentError(`Give a number from 1 to ${max}.`);
    return count;
  };
}

function address(text: string): string {
  // An unset shell variable gives an empty string, which Node would take to mean every address.
  if (text === '') throw new InvalidArgumentError('Give an address, or 0.0.0.0 for all of them.');
  // For "localhost", Fastify may open a second listener, which the connection limit and shutdown would miss.
  return text === 'localhost' ? LOOPBACK : text;
}

function port(text: string): number {
  const number = wholeNumber(text);
  if (number > 65_535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return number;
}
