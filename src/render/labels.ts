/** Gives each source the shortest end of its path that no other source has, such as `web1/app.log`. */

import { thisMachine } from '../fields/computed-fields.js';

/** Past this many sources, new ones are told apart only from those. */
const MAX_SOURCES = 100_000;
const MAX_HOST_SEARCH = 300;

export class Labels {
  /** How many paths end with each text. */
  private readonly counts = new Map<string, number>();
  private readonly paths = new Set<string>();
  /** The host of each source, or `true` if it has several. */
  private readonly hosts = new Map<string, string | true>();

  /** Sources for which `pathOf` gives the same text share a label. */
  constructor(
    known: Iterable<string>,
    private readonly pathOf = (source: string): string => source,
  ) {
    for (const source of known) this.learn(source);
  }

  learn(source: string, host?: string): void {
    const known = this.hosts.get(source);
    if (known === true || (known !== undefined && known === host) || this.paths.size >= MAX_SOURCES) return;
    if (host) this.hosts.set(source, known === undefined ? host : true);
    const path = this.pathOf(source);
    if (this.paths.has(path)) return;
    this.paths.add(path);
    for (const end of endsOf(path)) this.counts.set(end, (this.counts.get(end) ?? 0) + 1);
  }

  /** Where several machines have a log at one path, the host comes first, unless the event's text shows it. */
  of(source: string, host = thisMachine(), text = ''): string {
    const path = this.pathOf(source);
    const label = endsOf(path).find((end) => (this.counts.get(end) ?? 0) <= 1) ?? path;
    const needsHost = this.hosts.get(source) === true && !text.slice(0, MAX_HOST_SEARCH).includes(host);
    return needsHost ? `${host}/${label}` : label;
  }
}

/** Shortest first. */
function endsOf(path: string): string[] {
  const starts = Array.from(path.matchAll(/[\\/](?=.)/g), ({ index }) => index + 1);
  return [...starts.reverse().map((start) => path.slice(start)), path];
}
