/** The screen of one search: its count, notices, histogram and bucket map, over the tabs. */

import { Histogram } from '../../explore/histogram.js';
import type { TimeRange } from '../../spl/context.js';
import { drawBucketMap } from '../draw/buckets.js';
import { drawHistogram } from '../draw/charts.js';
import { button, h } from '../draw/dom.js';
import { type Address, fragmentOf, TABS, type Tab } from '../state/address.js';
import { canNarrow, zoomedOut, zoomedTo } from '../state/moves.js';
import type { Run } from '../state/run.js';
import { bucketsPanel, eventsPanel, type Go, type Panel, patternsPanel, tablePanel } from './panels.js';
import { Region } from './region.js';
import { countText, detailText, drawNotices, noticeInputs } from './run-status.js';
import { showShare } from './share.js';

export class RunView {
  readonly element: HTMLElement;
  private readonly status = new Region({ class: 'status', role: 'status' });
  private readonly notices = new Region();
  private readonly chart = new Region();
  private readonly map = new Region();
  private readonly tabs = new Map<Tab, HTMLAnchorElement>();
  private readonly order = h('a', { class: 'order' });
  private readonly body = h('div');
  /** A panel that has been shown is kept, with its folds. */
  private readonly panels = new Map<string, Panel>();
  private histogram: Histogram | undefined;

  constructor(
    readonly run: Run,
    private shown: Address,
    private readonly go: Go,
  ) {
    const labels = {
      results: run.outline.view === 'events' ? 'Events' : 'Statistics',
      patterns: 'Patterns',
      buckets: 'Buckets',
    };
    for (const tab of TABS) if (tab !== 'patterns' || run.hasEvents) this.tabs.set(tab, h('a', {}, labels[tab]));
    const wider = zoomedOut(run);
    const tools = h(
      'span',
      { class: 'tools' },
      wider && button('Zoom out', () => go(wider)),
      button('Share', () => void showShare(run, this.shown)),
    );
    this.element = h(
      'div',
      {},
      h(
        'section',
        { class: 'card' },
        h('div', { class: 'line' }, this.status.element, tools),
        this.notices.element,
        this.chart.element,
        this.map.element,
      ),
      h(
        'section',
        { class: 'card' },
        h(
          'nav',
          { class: 'tabs', 'aria-label': 'Views' },
          [...this.tabs.values()],
          run.outline.isTimeline && this.order,
        ),
        this.body,
      ),
    );
  }

  /** Shows the search as it stands, in the tab that `shown` names. */
  update(shown = this.shown): void {
    this.shown = shown;
    const { run } = this;
    const { counts, funnel, outline, zone } = run;
    if (counts?.isEnd) this.histogram ??= new Histogram(counts.rows, outline, zone);
    const { histogram } = this;
    const [count, detail] = [countText(run, histogram), detailText(run, histogram)];
    this.status.show([count, detail], () => [h('b', {}, count), h('span', { class: 'dim' }, detail)]);
    this.notices.show(noticeInputs(run), () => drawNotices(run));
    const isCounting = counts?.state === 'loading';
    const zoom = (range: TimeRange): void => this.go({ ...zoomedTo(run, range), tab: this.shown.tab });
    this.chart.show([histogram, isCounting], () =>
      histogram
        ? drawHistogram(histogram, zone, outline.keepsTime && canNarrow(run) ? zoom : undefined)
        : isCounting && h('div', { class: 'counting dim' }, 'Counting…'),
    );
    this.map.show([funnel], () => funnel && drawBucketMap(funnel, funnel.stats));
    this.updateTabs();
  }

  private updateTabs(): void {
    const { shown, tabs, order, panels } = this;
    const current = tabs.has(shown.tab) ? shown.tab : 'results';
    for (const [tab, link] of tabs) {
      link.href = fragmentOf({ ...shown, tab });
      link.setAttribute('aria-current', tab === current ? 'page' : 'false');
    }
    order.href = fragmentOf({ ...shown, isOldestFirst: !shown.isOldestFirst });
    order.textContent = shown.isOldestFirst ? 'Oldest first ↑' : 'Newest first ↓';
    order.hidden = current !== 'results';
    const key = current === 'patterns' ? `${current} ${shown.coversAll}` : current;
    const panel = panels.get(key) ?? this.panelFor(current);
    if (!panels.has(key)) this.body.append(panel.element);
    panels.set(key, panel);
    for (const other of panels.values()) other.element.hidden = other !== panel;
    panel.update(shown);
  }

  private panelFor(tab: Tab): Panel {
    const { run, go } = this;
    switch (tab) {
      case 'results':
        return run.outline.view === 'events' ? eventsPanel(run, go) : tablePanel(run, go);
      case 'patterns':
        return patternsPanel(run, go, this.shown.coversAll);
      case 'buckets':
        return bucketsPanel(run, go);
    }
  }
}
