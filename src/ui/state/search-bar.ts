/** The query while it is being typed: its history, its completions and its syntax error. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { Word } from '../../search/browse/requests.js';
import { type Slot, slotAt, suggestionsFor } from './completion.js';
import { Editor, type Key } from './editor.js';
import type { ErrorInfo, UiContext } from './host.js';

const SUGGEST_DELAY_MILLISECONDS = 40;
/** The syntax check waits for a pause in typing, because an unfinished query is usually invalid. */
const CHECK_DELAY_MILLISECONDS = 500;

export class SearchBar {
  readonly editor: Editor;
  suggestions: readonly Word[] = [];
  /** The index of the suggestion that has been put in the text, or -1. */
  chosen = -1;
  error: ErrorInfo | undefined;
  private slot: Slot | undefined;
  private suggesting: Promise<void> = Promise.resolve();
  private pending = new AbortController();
  /** Earlier queries, oldest first. The last entry is the text that was being typed. */
  private readonly history: string[];
  private recalled: number;

  constructor(
    query: string,
    history: readonly string[],
    private readonly fields: readonly string[],
    private readonly context: UiContext,
  ) {
    this.editor = new Editor(query, true);
    this.history = [...history.filter((earlier) => earlier !== query), query];
    this.recalled = this.history.length - 1;
  }

  /** The error's offset in the text. Undefined if the error is in a macro. */
  get errorAt(): number | undefined {
    const location = this.error?.location;
    return location?.query === this.editor.text ? location.offset : undefined;
  }

  get wordStart(): number {
    return this.slot?.start ?? slotAt(this.editor.text, this.editor.at)?.start ?? 0;
  }

  press(key: Key): void {
    if (key.name === 'tab' || key.name === 'shift-tab')
      return void this.chooseWhenSuggested(key.name === 'tab' ? 1 : -1);
    const step = { up: -1, 'ctrl-p': -1, down: 1, 'ctrl-n': 1 }[key.name];
    const before = this.editor.text;
    if (step && this.chosen >= 0) return void this.choose(step);
    if (step) this.recall(step);
    else if (key.name === 'ctrl-r') this.recallLike();
    else this.editor.press(key);
    this.edited(this.editor.text !== before, key.text !== undefined || key.name === 'backspace');
  }

  showError(error: ErrorInfo): void {
    this.close();
    this.error = error;
    this.editor.set(this.editor.text);
    this.editor.at = this.errorAt ?? this.editor.at;
  }

  close(): void {
    this.pending.abort();
    this.pending = new AbortController();
    Object.assign(this, { suggestions: [], chosen: -1, slot: undefined });
  }

  private recall(step: number): void {
    const { history, editor } = this;
    history[this.recalled] = editor.text;
    this.recalled = Math.min(Math.max(this.recalled + step, 0), history.length - 1);
    editor.set(history[this.recalled]);
  }

  /** Recalls the next older query that contains the typed text. */
  private recallLike(): void {
    const { history, editor, recalled } = this;
    const typed = recalled === history.length - 1 ? editor.text : history[history.length - 1];
    const found = history.findLastIndex((query, i) => i < recalled && query.includes(typed));
    if (found >= 0) this.recall(found - recalled);
  }

  private edited(hasChanged: boolean, wasTyped: boolean): void {
    const { editor, context, suggestions } = this;
    this.close();
    const { signal } = this.pending;
    if (hasChanged) this.error = undefined;
    const slot = wasTyped ? slotAt(editor.text, editor.at) : undefined;
    if (slot) {
      // Suggestions that still match stay until the new ones arrive, so that the list does not blink.
      this.suggestions = slot.prefix === '' ? [] : suggestions.filter(({ text }) => text.startsWith(slot.prefix));
      this.suggesting = this.suggest(slot, signal).catch(() => {});
    }
    if (editor.text.trim() === '') return;
    sleep(CHECK_DELAY_MILLISECONDS, undefined, { signal })
      .then(() => context.searcher.ask('outline', { query: editor.text }))
      .catch((error: ErrorInfo) => {
        if (signal.aborted) return;
        this.error = error;
        context.changed();
      });
  }

  private async suggest(slot: Slot, signal: AbortSignal): Promise<void> {
    await sleep(SUGGEST_DELAY_MILLISECONDS, undefined, { signal });
    const suggestions = await suggestionsFor(slot, this.fields, this.context.searcher, signal);
    if (signal.aborted) return;
    Object.assign(this, {
      slot,
      suggestions: suggestions.length === 1 && suggestions[0].text === slot.prefix ? [] : suggestions,
    });
    this.context.changed();
  }

  private chooseWhenSuggested(step: number): void {
    if (this.slot) return void this.choose(step);
    this.editor.isSelected = false;
    this.edited(false, true);
    const { signal } = this.pending;
    void this.suggesting.then(() => {
      if (!signal.aborted) this.choose(step);
      this.context.changed();
    });
  }

  private choose(step: number): void {
    const { suggestions, slot, editor } = this;
    if (!slot || suggestions.length === 0) return;
    this.chosen = (Math.max(this.chosen, step > 0 ? -1 : 0) + step + suggestions.length) % suggestions.length;
    this.error = undefined;
    editor.replace(slot.start, editor.at, suggestions[this.chosen].text);
    if (suggestions.length === 1) this.edited(true, editor.text[editor.at - 1] === '=');
  }
}
