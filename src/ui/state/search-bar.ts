/** The query while it is being typed: its history, its completions and its syntax error. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { Word } from '../../search/browse/backend.js';
import { offersFor, type Slot, slotAt } from './completion.js';
import { Editor, type Key } from './editor.js';
import type { Fault, Surroundings } from './host.js';

const OFFER_DELAY_MILLISECONDS = 40;
/** Half of what is typed is wrong only because it is not finished. */
const CHECK_DELAY_MILLISECONDS = 500;

export class SearchBar {
  readonly editor: Editor;
  offers: readonly Word[] = [];
  /** Which offer is in the text; -1 for none. */
  taken = -1;
  fault: Fault | undefined;
  private slot: Slot | undefined;
  private offering: Promise<void> = Promise.resolve();
  private asking = new AbortController();
  /** The last of them is what was being typed. */
  private readonly history: string[];
  private recalled: number;

  constructor(
    query: string,
    history: readonly string[],
    private readonly fields: readonly string[],
    private readonly around: Surroundings,
  ) {
    this.editor = new Editor(query, true);
    this.history = [...history.filter((earlier) => earlier !== query), query];
    this.recalled = this.history.length - 1;
  }

  /** Where the fault is in the text, unless it is in a macro. */
  get faultAt(): number | undefined {
    const location = this.fault?.location;
    return location?.query === this.editor.text ? location.offset : undefined;
  }

  get wordStart(): number {
    return this.slot?.start ?? slotAt(this.editor.text, this.editor.at)?.start ?? 0;
  }

  press(key: Key): void {
    if (key.name === 'tab' || key.name === 'shift-tab') return void this.takeWhenOffered(key.name === 'tab' ? 1 : -1);
    const step = { up: -1, 'ctrl-p': -1, down: 1, 'ctrl-n': 1 }[key.name];
    const before = this.editor.text;
    if (step && this.taken >= 0) return void this.take(step);
    if (step) this.recall(step);
    else if (key.name === 'ctrl-r') this.recallLike();
    else this.editor.press(key);
    this.edited(this.editor.text !== before, key.text !== undefined || key.name === 'backspace');
  }

  refuse(fault: Fault): void {
    this.close();
    this.fault = fault;
    this.editor.set(this.editor.text);
    this.editor.at = this.faultAt ?? this.editor.at;
  }

  close(): void {
    this.asking.abort();
    this.asking = new AbortController();
    Object.assign(this, { offers: [], taken: -1, slot: undefined });
  }

  private recall(step: number): void {
    const { history, editor } = this;
    history[this.recalled] = editor.text;
    this.recalled = Math.min(Math.max(this.recalled + step, 0), history.length - 1);
    editor.set(history[this.recalled]);
  }

  /** The next older query that holds what was typed. */
  private recallLike(): void {
    const { history, editor, recalled } = this;
    const typed = recalled === history.length - 1 ? editor.text : history[history.length - 1];
    const found = history.findLastIndex((query, i) => i < recalled && query.includes(typed));
    if (found >= 0) this.recall(found - recalled);
  }

  private edited(hasChanged: boolean, wasTyped: boolean): void {
    const { editor, around, offers } = this;
    this.close();
    const { signal } = this.asking;
    if (hasChanged) this.fault = undefined;
    const slot = wasTyped ? slotAt(editor.text, editor.at) : undefined;
    if (slot) {
      // Those that still fit stay until the new ones come, so that the list does not blink.
      this.offers = slot.prefix === '' ? [] : offers.filter(({ text }) => text.startsWith(slot.prefix));
      this.offering = this.offer(slot, signal).catch(() => {});
    }
    if (editor.text.trim() === '') return;
    sleep(CHECK_DELAY_MILLISECONDS, undefined, { signal })
      .then(() => around.backend.ask('outline', { query: editor.text }))
      .catch((fault: Fault) => {
        if (signal.aborted) return;
        this.fault = fault;
        around.changed();
      });
  }

  private async offer(slot: Slot, signal: AbortSignal): Promise<void> {
    await sleep(OFFER_DELAY_MILLISECONDS, undefined, { signal });
    const offers = await offersFor(slot, this.fields, this.around.backend, signal);
    if (signal.aborted) return;
    Object.assign(this, { slot, offers: offers.length === 1 && offers[0].text === slot.prefix ? [] : offers });
    this.around.changed();
  }

  private takeWhenOffered(step: number): void {
    if (this.slot) return void this.take(step);
    this.editor.isSelected = false;
    this.edited(false, true);
    const { signal } = this.asking;
    void this.offering.then(() => {
      if (!signal.aborted) this.take(step);
      this.around.changed();
    });
  }

  private take(step: number): void {
    const { offers, slot, editor } = this;
    if (!slot || offers.length === 0) return;
    this.taken = (Math.max(this.taken, step > 0 ? -1 : 0) + step + offers.length) % offers.length;
    this.fault = undefined;
    editor.replace(slot.start, editor.at, offers[this.taken].text);
    if (offers.length === 1) this.edited(true, editor.text[editor.at - 1] === '=');
  }
}
