/**
 * Decides what a TCP connection speaks, and gives its messages if that is syslog or plain text.
 *
 * Invariant: nothing is given before the decision, however the bytes are cut into packets. Stored, a request that came
 * to the wrong port would show its token to whoever may search.
 */

import { LINE_FEED } from '../../../base/bytes.js';
import { Framer } from './framing.js';
import {
  BINARY,
  hasLineOfLog,
  hasPriority,
  isBinary,
  isPlainlyText,
  mayBecomeHttp,
  otherProtocolIn,
  PROXY,
  proxyHeaderBytes,
  SAMPLE_BYTES,
} from './protocols.js';

const MAX_REQUEST_LINE_BYTES = 16 * 1024;
const SETTLE_MILLISECONDS = 500;
const HEADER_MILLISECONDS = 5000;

type Use = (message: Buffer) => void;

export class Connection {
  /** Set once it is known to speak another protocol. It should then be closed. */
  isRefused = false;
  /** The first bytes, until it is known what they are. */
  private opening: Buffer | undefined = Buffer.alloc(0);
  private readonly framer = new Framer();
  private isAfterBinary = false;

  /** `onRefusal` is told what has been left out. */
  constructor(private readonly onRefusal: (what: string) => void) {}

  get hasPart(): boolean {
    return this.framer.hasPart || (this.opening?.length ?? 0) > 0;
  }

  /** How long to wait for more bytes before calling `settle`. Undefined unless a whole line is being held. */
  get patienceMilliseconds(): number | undefined {
    const { opening } = this;
    if (!opening || !(opening.includes(LINE_FEED) || opening.includes(0))) return undefined;
    const isHeaderDue = mayBecomeHttp(opening) || proxyHeaderBytes(opening) > opening.length;
    return isHeaderDue ? HEADER_MILLISECONDS : SETTLE_MILLISECONDS;
  }

  push(chunk: Buffer, use: Use): void {
    if (this.isRefused) return;
    if (!this.opening) {
      this.framer.push(chunk, (message) => this.give(message, use));
      return;
    }
    let opening = Buffer.concat([this.opening, chunk]);
    const headerBytes = proxyHeaderBytes(opening);
    const isHeaderWhole = headerBytes <= opening.length;
    if (headerBytes > 0 && isHeaderWhole) {
      this.onRefusal(PROXY);
      opening = opening.subarray(headerBytes);
    }
    this.opening = opening;
    const enough = mayBecomeHttp(opening) ? MAX_REQUEST_LINE_BYTES : SAMPLE_BYTES;
    // A few bytes can name a protocol, but cannot show that the rest is binary.
    const isNamed = (otherProtocolIn(opening) ?? BINARY) !== BINARY;
    if (isNamed || hasPriority(opening) || (isHeaderWhole && opening.length >= enough)) this.settle(use);
  }

  /** Decides by what has come. */
  settle(use: Use): void {
    const { opening } = this;
    if (!opening) return;
    this.opening = undefined;
    const other = otherProtocolIn(opening);
    this.isAfterBinary = other === BINARY;
    if (other === undefined || (other === BINARY && hasLineOfLog(opening))) {
      this.push(opening, use);
    } else {
      this.isRefused = true;
      this.onRefusal(other);
    }
  }

  end(use: Use): void {
    this.settle(use);
    this.framer.end((message) => this.give(message, use));
  }

  /** Binary data in the middle of a log costs only itself. */
  private give(message: Buffer, use: Use): void {
    const isText = hasPriority(message) || (this.isAfterBinary ? isPlainlyText(message) : !isBinary(message));
    if (isText) use(message);
    else if (message.length > 0) this.onRefusal(BINARY);
    this.isAfterBinary = !isText;
  }
}
