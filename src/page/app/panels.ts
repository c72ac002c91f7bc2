/** What each tab shows of a search: its events or its table, its patterns, and its buckets. */

import { formatCount, plural } from '../../base/text.js';
import { binEnder } from '../../explore/drill-down.js';
import { type Pattern, patternTerm } from '../../explore/pattern-term.js';
import { SAMPLE_EVENTS } from '../../explore/query-edit.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { drawBucketList } from '../draw/buckets.js';
import { button, fill, h, takeFocus } from '../draw/dom.js';
import { EventList } from '../draw/events.js';
import { emptyText, failureNotice, notice } from '../draw/notices.js';
import { drawPatterns, eventsIn, patternIn } from '../draw/patterns.js';
import { drawStatistics } from '../draw/table.js';
import { type Address, fragmentOf } from '../state/address.js';
import { failureOf } from '../state/api.js';
import type { Loader } from '../state/loader.js';
import * as moves from '../state/moves.js';
import type { Run } from '../state/run.js';
import { Region } from './region.js';
import { isIncomplete } from './run-status.js';

/** Goes to another search. `warning` is shown with its results. */
export type Go = (address: Address, warning?: string) => void;

export interface Panel {
  readonly element: HTMLElement;
  update(shown: Address): void;
}

const CHART_ROWS_AT_ONCE = 200;

/** The foot of a list: the button for its next page, or the words that it is empty. */
function footOf(run: Run, loader: Loader): Panel {
  const more = button('', () => void loader.load(), { class: 'more' });
  const words = new Region();
  const element = h('div', {}, words.element, more);
  const update = (): void => {
    const { state, isEnd, isFull, rows } = loader;
    const hadFocus = document.activeElement === more;
    // Another page would run the search again, and so write again.
    const isHeld = run.outline.writes && !isEnd && state === 'loaded';
    more.hidden =
      isEnd ||
      isFull ||
      run.outline.writes ||
      state === 'idle' ||
      (rows.length === 0 && (state === 'loading' || run.outline.mayWrite));
    if (hadFocus && more.hidden) takeFocus(element);
    more.textContent =
      state === 'loading'
        ? 'Loading…'
        : state === 'loaded'
          ? `Load more (${formatCount(rows.length)} loaded)`
          : state === 'stopped'
            ? 'Go on'
            : 'Try again';
    const [isEmpty, isWhole] = [isEnd && rows.length === 0, !isIncomplete(run)];
    words.show([isEmpty, isWhole, isHeld, isFull], () => [
      isEmpty && emptyText(isWhole),
      isFull && notice('hint', 'The page can show no more rows. "logidx search" gives them all.'),
      isHeld && notice('hint', 'Only the first rows are shown, since getting more would make the search write again.'),
    ]);
  };
  return { element, update };
}

export function eventsPanel(run: Run, go: Go): Panel {
  const { results, outline, zone } = run;
  const list = new EventList(outline.wantedTexts, zone, {
    filter: (value, keeps) => go(moves.filtered(run, value, keeps)),
    showTop: (field) => go(moves.topValues(run, field)),
    showAround: (time) => go(moves.around(run, time)),
    whole: (row) => run.whole(row),
  });
  const foot = footOf(run, results);
  let drawn = results.rows;
  return {
    element: h('div', {}, list.element, foot.element),
    update(shown) {
      const before = list.element.childElementCount;
      if (drawn !== results.rows) fill(list.element);
      drawn = results.rows;
      for (const row of drawn.slice(list.element.childElementCount)) list.element.append(list.draw(row));
      // The keyboard goes on from the first new event, and not from the button below them all.
      if (foot.element.contains(document.activeElement))
        list.element.children[before]?.querySelector('summary')?.focus();
      foot.update(shown);
    },
  };
}

export function tablePanel(run: Run, go: Go): Panel {
  const { results, outline, zone } = run;
  const { view } = outline;
  const [table, foot, problems] = [new Region(), footOf(run, results), h('div')];
  const draw = (): HTMLElement | false => {
    const { rows, columns, isEnd } = results;
    const behind = moves.drillDown(run, rows);
    const open = (row: FoundRow): void =>
      void run.whole(row).then(
        (whole) => go(behind(whole) ?? run.address),
        (error) => fill(problems, failureNotice(failureOf(error))),
      );
    const endOf = binEnder(outline, rows, zone);
    const batch = view === 'timechart' ? CHART_ROWS_AT_ONCE : rows.length;
    return (
      rows.length > 0 &&
      drawStatistics({
        view,
        columns,
        rows: [...rows],
        zone,
        isWhole: isEnd,
        batch,
        actionOf: (row) => behind(row) && (() => open(row)),
        endOf,
        onZoom: endOf && moves.canNarrow(run) ? (range) => go(moves.zoomedTo(run, range)) : undefined,
      })
    );
  };
  return {
    element: h('div', {}, problems, table.element, foot.element),
    update(shown) {
      if (results.state !== 'loading') table.show([results.rows, results.rows.length, results.isEnd], draw);
      foot.update(shown);
    },
  };
}

export function patternsPanel(run: Run, go: Go, coversAll: boolean): Panel {
  const loader = run.patterns(coversAll);
  const [table, foot, problems] = [new Region(), footOf(run, loader), h('div')];
  const choose = (pattern: Pattern, keeps: boolean): void => {
    const found = patternTerm(pattern, loader.rows.map(patternIn));
    if (!found) return void fill(problems, notice('hint', 'This pattern has no fixed text to search by.'));
    const warning =
      found.alsoMatches > 0
        ? `The pattern's words also match ${plural(found.alsoMatches, 'other pattern')}.`
        : undefined;
    go({ ...moves.withPattern(run, found.term, keeps), coversAll }, warning);
  };
  const drawScope = (shown: Address): HTMLElement => {
    const { rows, isEnd } = loader;
    const isSample = !coversAll && (!isEnd || eventsIn(rows) >= SAMPLE_EVENTS);
    const which = run.outline.listedParts > run.outline.eventParts ? 'first' : 'newest';
    const events = isSample
      ? `the ${which} ${formatCount(SAMPLE_EVENTS)} events at most`
      : isEnd
        ? plural(eventsIn(rows), 'event')
        : 'all the events';
    const link = isSample && h('a', { href: fragmentOf({ ...shown, coversAll: true }) }, 'Use all the events');
    return h(
      'p',
      { class: 'dim scope' },
      `${isEnd ? '' : 'The commonest '}${plural(rows.length, 'pattern')} in ${events}. `,
      link,
    );
  };
  return {
    element: h('div', {}, problems, table.element, foot.element),
    update(shown) {
      if (loader.state === 'idle') void loader.load();
      const { rows, state, failure, isEnd } = loader;
      table.show([rows.length, state], () => [
        failure && failureNotice(failure, 'The patterns could not be found. '),
        state === 'stopped' && notice('warning', 'The search for patterns was stopped before it finished.'),
        state === 'loading' && rows.length === 0 && h('p', { class: 'empty' }, 'Finding patterns…'),
        rows.length > 0 && drawScope(shown),
        rows.length > 0 && drawPatterns(rows, isEnd, choose),
      ]);
      foot.update(shown);
    },
  };
}

export function bucketsPanel(run: Run, go: Go): Panel {
  const list = new Region();
  const update = (): void => {
    const { isBusy, funnel, zone } = run;
    list.show([isBusy || funnel], () => {
      if (isBusy || !funnel?.ids.length)
        return h('p', { class: 'empty' }, isBusy ? 'Searching…' : 'This search came to no buckets.');
      return drawBucketList(funnel, zone, (range) => go(moves.inRange(run, range)));
    });
  };
  return { element: list.element, update };
}
