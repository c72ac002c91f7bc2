/**
 * Detects the protocol of a TCP connection, and emits its messages if that is syslog or plain text.
 *
 * Invariant: nothing is emitted before the protocol is known, however the bytes are split into packets. An HTTP request
 * that came to the wrong port would otherwise be stored, and show its token to anyone who can search.
 */

import { LINE_FEED } from '../../../base/bytes.js';
import { Framer } from './framing.js';
import {
  BINARY,
  hasLogLine,
  hasPriority,
  isBinary,
  isPlainlyText,
  mayBecomeHttp,
  otherProtocolIn,
  PROXY,
  proxyHeaderBytes,
  SAMPLE_BYTES,
} from './sniff.js';

const MAX_REQUEST_LINE_BYTES = 16 * 1024;
const DECIDE_MILLISECONDS = 500;
const HEADER_MILLISECONDS = 5000;

type Emit = (message: Buffer) => void;

export class SyslogConnection {
  /** Set once the connection is known to use another protocol. The caller should then close it. */
  isRefused = false;
  /** The connection's first bytes, which are held until the protocol is known. Undefined from then on. */
  private head: Buffer | undefined = Buffer.alloc(0);
  private readonly framer = new Framer();
  private isAfterBinary = false;

  /** `onRefused` is called with the name of the protocol whenever bytes are discarded. */
  constructor(private readonly onRefused: (what: string) => void) {}

  get hasPartialMessage(): boolean {
    return this.framer.hasPartialMessage || (this.head?.length ?? 0) > 0;
  }

  /** How long to wait for more bytes before calling `decide`. Undefined unless a whole line is being held. */
  get decisionDelayMilliseconds(): number | undefined {
    const { head } = this;
    if (!head || !(head.includes(LINE_FEED) || head.includes(0))) return undefined;
    const isHeaderDue = mayBecomeHttp(head) || proxyHeaderBytes(head) > head.length;
    return isHeaderDue ? HEADER_MILLISECONDS : DECIDE_MILLISECONDS;
  }

  push(chunk: Buffer, emit: Emit): void {
    if (this.isRefused) return;
    if (!this.head) {
      this.framer.push(chunk, (message) => this.emitIfText(message, emit));
      return;
    }
    let head = Buffer.concat([this.head, chunk]);
    const headerBytes = proxyHeaderBytes(head);
    const isHeaderWhole = headerBytes <= head.length;
    if (headerBytes > 0 && isHeaderWhole) {
      this.onRefused(PROXY);
      head = head.subarray(headerBytes);
    }
    this.head = head;
    const enough = mayBecomeHttp(head) ? MAX_REQUEST_LINE_BYTES : SAMPLE_BYTES;
    // A few bytes are enough to match a signature, but not to show that the data is binary.
    const isNamed = (otherProtocolIn(head) ?? BINARY) !== BINARY;
    if (isNamed || hasPriority(head) || (isHeaderWhole && head.length >= enough)) this.decide(emit);
  }

  /** Decides the protocol from the bytes that have arrived so far. */
  decide(emit: Emit): void {
    const { head } = this;
    if (!head) return;
    this.head = undefined;
    const other = otherProtocolIn(head);
    this.isAfterBinary = other === BINARY;
    if (other === undefined || (other === BINARY && hasLogLine(head))) {
      this.push(head, emit);
    } else {
      this.isRefused = true;
      this.onRefused(other);
    }
  }

  end(emit: Emit): void {
    this.decide(emit);
    this.framer.end((message) => this.emitIfText(message, emit));
  }

  /** Binary data in the middle of a log is discarded, and the text around it is kept. */
  private emitIfText(message: Buffer, emit: Emit): void {
    const isText = hasPriority(message) || (this.isAfterBinary ? isPlainlyText(message) : !isBinary(message));
    if (isText) emit(message);
    else if (message.length > 0) this.onRefused(BINARY);
    this.isAfterBinary = !isText;
  }
}
