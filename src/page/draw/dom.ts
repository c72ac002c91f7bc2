/**
 * Makes elements.
 *
 * Invariant: a string becomes a text node or an attribute's value, and is never parsed as HTML. Attributes that hold a
 * URL get only what the page itself has encoded.
 */

import { formatCount, printable } from '../../base/text.js';

export type Child = Node | string | false | undefined;
type Attributes = Readonly<Record<string, string | boolean | undefined>>;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: readonly (Child | readonly Child[])[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : value);
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. Characters that would hide or reorder text are spelled out. */
export function fill(element: Element, ...children: readonly (Child | readonly Child[])[]): void {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(typeof child === 'string' ? printable(child) : child);
}

export function button(label: Child, action: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', action);
  return element;
}

/** Whether a click ended the selecting of text, and so should do nothing else. */
export function isSelecting(): boolean {
  return getSelection()?.isCollapsed === false;
}

const STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** Lets the arrow keys, `j` and `k` move the focus among the elements that `selector` matches. */
export function withArrowKeys<List extends HTMLElement>(list: List, selector: string): List {
  list.addEventListener('keydown', (event) => {
    if (!Object.hasOwn(STEPS, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
    const items = [...list.querySelectorAll<HTMLElement>(selector)];
    const at = items.indexOf(event.target as HTMLElement);
    if (at < 0) return;
    event.preventDefault();
    items[at + STEPS[event.key]]?.focus();
  });
  return list;
}

/** Gives an element the focus of a button that is about to go, or the keyboard would start again from the top. */
export function takeFocus(element: HTMLElement): void {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Adds `count` items to `list` at a time, since a browser is slow to lay out many. Returns the button for more. */
export function inBatches<Item>(
  list: Element,
  items: readonly Item[],
  draw: (item: Item) => HTMLElement,
  count: number,
): HTMLElement {
  let shown = 0;
  const more = button('', () => show(), { class: 'more' });
  const show = (): void => {
    const added = items.slice(shown, shown + count).map((item) => list.appendChild(draw(item)));
    shown += count;
    if (shown >= items.length && document.activeElement === more) takeFocus(added[0]);
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${formatCount(shown)} of ${formatCount(items.length)} shown)`;
  };
  show();
  return more;
}
