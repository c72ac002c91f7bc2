/** Routes each key to the search bar, the prompt, or its binding in `keymap.ts`. */

import type { App } from './app.js';
import type { Key } from './editor.js';
import { COMMON, SCOPES, scopeOf } from './keymap.js';

const COMMON_BINDINGS = Object.values(COMMON).flat();

export class Keyboard {
  private readonly waiting: Key[] = [];

  constructor(private readonly app: App) {}

  press(key: Key): void {
    const { app, waiting } = this;
    if (key.name === 'ctrl-c' && !app.bar && !app.prompt) return void app.device.quit();
    if (waiting.push(key) === 1) this.drain();
  }

  private drain(): void {
    const { app, waiting } = this;
    while (waiting.length > 0 && !app.parsing) this.handle(waiting.shift() as Key);
    if (waiting.length > 0) void app.parsing?.then(() => this.drain());
    app.changed();
  }

  private handle(key: Key): void {
    const { app } = this;
    const { bar, prompt } = app;
    app.message = undefined;
    if ((bar || prompt) && (key.name === 'escape' || key.name === 'ctrl-c')) {
      bar?.close();
      Object.assign(app, { bar: undefined, prompt: undefined });
      if (!app.results) app.search('*');
    } else if (bar) {
      if (key.name === 'enter')
        app.search(bar.editor.text.trim() ? bar.editor.text.trimEnd() : '*', { tab: 'results', place: app.place });
      else bar.press(key);
    } else if (prompt) {
      if (key.name !== 'enter') return void prompt.editor.press(key);
      app.prompt = undefined;
      if (prompt.editor.text.trim() || prompt.takesEmpty) prompt.answer(prompt.editor.text.trim());
    } else if (key.name === 'paste') {
      app.edit().press(key);
    } else {
      this.runBinding(key.name);
    }
  }

  private runBinding(name: string): void {
    const { app } = this;
    const pager = app.results?.outline.isTimeline ? app.results.pager : undefined;
    const selected = pager?.selected;
    for (const { keys, run } of [...SCOPES[scopeOf(app)].bindings, ...COMMON_BINDINGS]) {
      const side = keys.findIndex((names) => names.split(' ').includes(name));
      if (side < 0) continue;
      const wasTailing = app.isTailing;
      run(app, side === 0 && keys.length === 2 ? -1 : 1);
      const hasLeftEnd = pager && (pager.selected !== selected || pager.isSeeking) && !pager.isAtEnd;
      if (wasTailing && app.isTailing && hasLeftEnd) {
        app.isTailing = false;
        app.say('The tail is paused. Press f to go on.');
      }
      return;
    }
  }
}
