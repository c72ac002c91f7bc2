/** A part of the screen that is drawn again only when what it shows has changed, and so keeps its focus and its folds. */

import { type Child, fill, h } from '../draw/dom.js';

export class Region {
  readonly element: HTMLElement;
  private shown: readonly unknown[] | undefined;

  constructor(attributes: Readonly<Record<string, string>> = {}) {
    this.element = h('div', attributes);
  }

  /** Draws, unless `inputs` are those of the last time. */
  show(inputs: readonly unknown[], draw: () => Child | readonly Child[]): void {
    const { shown } = this;
    if (shown?.length === inputs.length && inputs.every((input, i) => input === shown[i])) return;
    this.shown = inputs;
    fill(this.element, draw());
  }
}
