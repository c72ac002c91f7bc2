/** The query, the time range and the zone. */

import type { QueryLocation } from '../../base/errors.js';
import { button, fill, h } from '../draw/dom.js';
import type { Address } from '../state/address.js';
import { withoutRange } from '../state/moves.js';

export type Typed = Pick<Address, 'query' | 'earliest' | 'latest' | 'tz'>;

export interface FormActions {
  /** `isAsked` is false if the user only chose another range or zone. */
  search(typed: Typed, isAsked: boolean): void;
  stop(): void;
}

const RANGES: readonly (readonly [label: string, earliest?: string, latest?: string])[] = [
  ['All time'],
  ['Last 15 minutes', '-15m'],
  ['Last hour', '-1h'],
  ['Last 4 hours', '-4h'],
  ['Last 24 hours', '-24h'],
  ['Last 7 days', '-7d'],
  ['Last 30 days', '-30d'],
  ['Today', '@d'],
  ['Yesterday', '-1d@d', '@d'],
];
const CUSTOM = RANGES.length;
const AS_TYPED = { spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off', autocorrect: 'off' };

export class SearchForm {
  readonly element: HTMLFormElement;
  private readonly query = h('textarea', {
    ...AS_TYPED,
    rows: '1',
    'aria-label': 'Query',
    enterkeyhint: 'search',
    placeholder: 'error | stats count by host',
  });
  private readonly range = h(
    'select',
    { 'aria-label': 'Time range' },
    [...RANGES.map(([label]) => label), 'From… to…'].map((label) => h('option', {}, label)),
  );
  private readonly earliest = h('input', { ...AS_TYPED, 'aria-label': 'From', placeholder: '-2h, 2026-03-11 14:00' });
  private readonly latest = h('input', { ...AS_TYPED, 'aria-label': 'To', placeholder: 'no end' });
  private readonly custom = h('span', { class: 'custom' }, this.earliest, 'to', this.latest);
  private readonly zone = h('select', { 'aria-label': 'Time zone', class: 'zone' });
  private readonly stopper: HTMLButtonElement;

  /** `tools` go at the end of the second line. */
  constructor(
    private readonly actions: FormActions,
    tools: readonly HTMLElement[],
  ) {
    const { query, range, zone, custom } = this;
    this.stopper = button('Stop', actions.stop, { hidden: true });
    this.element = h(
      'form',
      { role: 'search' },
      h(
        'div',
        { class: 'line' },
        h('a', { class: 'brand', href: '#' }, 'logidx'),
        query,
        h('button', { class: 'primary' }, 'Search'),
      ),
      h('div', { class: 'line options' }, range, custom, zone, this.stopper, h('span', { class: 'tools' }, tools)),
    );
    this.element.addEventListener('submit', (event) => {
      event.preventDefault();
      this.search(true);
    });
    query.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) this.search(true);
    });
    query.addEventListener('input', () => this.fit());
    addEventListener('resize', () => this.fit());
    range.addEventListener('change', () => {
      custom.hidden = range.selectedIndex !== CUSTOM;
    });
    onChoice(range, () => this.chooseRange());
    onChoice(zone, () => this.search(false));
  }

  /** As the box holds it, which changes a link's line endings. */
  get typedQuery(): string {
    return this.query.value.trim();
  }

  show({ query, earliest, latest, tz }: Typed): void {
    const preset = RANGES.findIndex(([, from, to]) => from === earliest && to === latest);
    this.query.value = query;
    this.earliest.value = earliest ?? '';
    this.latest.value = latest ?? '';
    this.range.selectedIndex = preset < 0 ? CUSTOM : preset;
    this.custom.hidden = preset >= 0;
    if (this.zone.value !== tz) {
      const names = new Set([tz, 'UTC', ...Intl.supportedValuesOf('timeZone')]);
      fill(
        this.zone,
        [...names].map((name) => h('option', { value: name }, name)),
      );
    }
    this.fit();
  }

  setBusy(isBusy: boolean): void {
    this.stopper.hidden = !isBusy;
    this.element.classList.toggle('busy', isBusy);
  }

  focus(): void {
    this.query.focus();
  }

  /** Puts the cursor at an error, unless that is in a macro or the user has typed on. */
  pointAt({ query, offset }: QueryLocation): void {
    if (this.query.value !== query) return;
    this.query.focus();
    this.query.setSelectionRange(offset, offset);
  }

  private chooseRange(): void {
    const preset = RANGES[this.range.selectedIndex];
    if (!preset) return;
    [, this.earliest.value = '', this.latest.value = ''] = preset;
    this.query.value = withoutRange(this.query.value);
    this.search(false);
  }

  private search(isAsked: boolean): void {
    const [query, earliest, latest] = [this.query, this.earliest, this.latest].map(
      ({ value }) => value.trim() || undefined,
    );
    this.actions.search({ query: query ?? (isAsked ? '*' : ''), earliest, latest, tz: this.zone.value }, isAsked);
  }

  private fit(): void {
    const { style } = this.query;
    style.height = 'auto';
    style.height = `${this.query.scrollHeight + this.query.offsetHeight - this.query.clientHeight}px`;
  }
}

/** A closed list changes at each arrow key or letter, so a choice that is made by those waits for Enter or for blur. */
function onChoice(select: HTMLSelectElement, choose: () => void): void {
  let isStepping = false;
  /** The value from before the steps that have not been acted on. */
  let start: string | undefined;
  let beforeKey = select.value;
  const commit = (): void => {
    const hasChanged = start !== undefined && start !== select.value;
    [start, isStepping] = [undefined, false];
    if (hasChanged) choose();
  };
  select.addEventListener('keydown', (event) => {
    beforeKey = select.value;
    isStepping = !event.altKey && ![' ', 'Enter', 'F4'].includes(event.key);
    if (event.key !== 'Enter' || start === undefined) return;
    event.preventDefault();
    commit();
  });
  for (const name of ['keyup', 'pointerdown'])
    select.addEventListener(name, () => {
      isStepping = false;
    });
  select.addEventListener('change', () => {
    start = isStepping ? (start ?? beforeKey) : undefined;
    if (!isStepping) choose();
  });
  select.addEventListener('blur', commit);
}
