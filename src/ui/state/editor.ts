/** A one-line text editor with a shell's key bindings. */

export interface Key {
  /** The character itself, or a name such as `enter`, `ctrl-u`, `shift-tab` or `paste`. */
  readonly name: string;
  /** The text that the key types, if any. */
  readonly text?: string;
}

const CHARACTER_BEFORE = /(?:\P{M}\p{M}*|\p{M})$/u;
const CHARACTER_AFTER = /^(?:\P{M}\p{M}*|\p{M})/u;
/** Patterns that end in `$` see only this many characters, or they would be tried at every offset of a long line. */
const LOOK_BACK = 200;

export class Editor {
  at: number;

  /** If the text starts selected, typing replaces it, except that a space or a pipe is appended to it. */
  constructor(
    public text = '',
    public isSelected = false,
  ) {
    this.at = text.length;
    this.isSelected &&= text !== '';
  }

  set(text: string, at = text.length): void {
    Object.assign(this, { text, at, isSelected: false });
  }

  /** Ignores a key that is not for editing. */
  press({ name, text: typed }: Key): void {
    const { text, at, isSelected } = this;
    this.isSelected = false;
    if (typed !== undefined) {
      const clean = typed.replace(/\s*[\r\n]\s*|\t/g, ' ').replace(/\p{Cc}/gu, '');
      if (!isSelected) this.replace(at, at, clean);
      else this.set(/^[ |]/.test(clean) ? text + clean.replace(/^\|/, ' |') : clean);
      return;
    }
    const back = (pattern: RegExp): number =>
      at - (pattern.exec(text.slice(Math.max(at - LOOK_BACK, 0), at))?.[0].length ?? 0);
    const on = (pattern: RegExp): number => at + (pattern.exec(text.slice(at))?.[0].length ?? 0);
    const is = (names: string): boolean => names.split(' ').includes(name);
    if (is('left ctrl-b')) this.at = back(CHARACTER_BEFORE);
    else if (is('right ctrl-f')) this.at = on(CHARACTER_AFTER);
    else if (is('ctrl-left alt-left alt-b')) this.at = back(/[\p{L}\p{N}]*[^\p{L}\p{N}]*$/u);
    else if (is('ctrl-right alt-right alt-f')) this.at = on(/^[^\p{L}\p{N}]*[\p{L}\p{N}]*/u);
    else if (is('home ctrl-a')) this.at = 0;
    else if (is('end ctrl-e')) this.at = text.length;
    else if (is('backspace')) this.replace(back(CHARACTER_BEFORE), at);
    else if (is('delete ctrl-d')) this.replace(at, on(CHARACTER_AFTER));
    else if (is('ctrl-w alt-backspace')) this.replace(back(/\S*\s*$/), at);
    else if (is('alt-d')) this.replace(at, on(/^\s*\S*/));
    else if (is('ctrl-u')) this.set('');
    else if (is('ctrl-k')) this.replace(at, text.length);
  }

  replace(start: number, end: number, text = ''): void {
    this.set(this.text.slice(0, start) + text + this.text.slice(end), start + text.length);
  }
}
