/** Takes over the terminal, reads its keys, and restores it afterwards. */

import { writeSync } from 'node:fs';
import { emitKeypressEvents, type Interface, type Key as NodeKey } from 'node:readline';
import type { ReadStream, WriteStream } from 'node:tty';
import type { Key } from './state/editor.js';

/** Alternate screen, wheel as arrow keys (so text can still be selected), bracketed paste, no wrap, no cursor. */
const ENTER = '\x1b[?1049h\x1b[?1007h\x1b[?2004h\x1b[?7l\x1b[?25l';
const LEAVE = '\x1b[?2026l\x1b[0m\x1b[?7h\x1b[?2004l\x1b[?1007l\x1b[?25h\x1b[?1049l';
const [HOLD, SHOW] = ['\x1b[?2026h', '\x1b[?2026l'];
/** How long to wait to tell Esc from the start of an escape sequence. Node's default is half a second. */
const ESCAPE_MILLISECONDS = 25;

export class Terminal {
  private isTaken = false;
  private pasted: string | undefined;

  constructor(
    private readonly input: ReadStream,
    readonly output: WriteStream & { readonly fd: number },
  ) {}

  take(): void {
    this.isTaken = true;
    this.input.setRawMode(true).resume();
    this.output.write(ENTER);
  }

  /** Restores the terminal. It writes synchronously, because it may be called as the process exits. */
  release(): void {
    if (!this.isTaken) return;
    this.isTaken = false;
    try {
      writeSync(this.output.fd, LEAVE);
      this.input.setRawMode(false).pause();
    } catch {
      // The terminal has gone, so there is nothing to restore.
    }
  }

  /** Makes everything that `draw` writes appear at once (synchronised output). */
  show(draw: () => void): void {
    if (!this.isTaken) return;
    this.output.cork();
    try {
      this.output.write(HOLD);
      draw();
    } finally {
      this.output.write(SHOW);
      this.output.uncork();
    }
  }

  /** Copies to the clipboard through the terminal (OSC 52), so that it works over SSH too. */
  copy(text: string): void {
    this.output.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  onKey(listener: (key: Key) => void): void {
    emitKeypressEvents(this.input, { escapeCodeTimeout: ESCAPE_MILLISECONDS } as unknown as Interface);
    this.input.on('keypress', (_text: string | undefined, key: NodeKey) => {
      if (key.name === 'paste-start') {
        this.pasted = '';
      } else if (key.name === 'paste-end') {
        listener({ name: 'paste', text: this.pasted ?? '' });
        this.pasted = undefined;
      } else if (this.pasted !== undefined) {
        this.pasted += key.sequence;
      } else {
        for (const each of keysOf(key)) listener(each);
      }
    });
  }
}

const WORD_KEYS = ['b', 'd', 'f'];

/** Esc and then a quick key arrive as Alt with that key. They are split again, except for the editor's word keys. */
function keysOf({ name = '', sequence = '', ctrl, meta, shift }: NodeKey): Key[] {
  const typed = (text: string): Key => ({ name: text === ' ' ? 'space' : text, text });
  if (/^\P{Cc}+$/u.test(sequence)) return [typed(sequence)];
  if (/^\x1b+$/.test(sequence)) return Array.from(sequence, () => ({ name: 'escape' }));
  const [, escapes, text] = /^(\x1b+)(\P{Cc})$/u.exec(sequence) ?? [];
  if (text && !WORD_KEYS.includes(text)) return [...keysOf({ sequence: escapes }), typed(text)];
  const modifier = ctrl ? 'ctrl-' : meta ? 'alt-' : shift && name === 'tab' ? 'shift-' : '';
  return [{ name: modifier + (name === 'return' ? 'enter' : name) }];
}
