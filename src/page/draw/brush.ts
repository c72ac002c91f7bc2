/** Picks a chart's bins by mouse, finger or keyboard. uPlot's own selection knows only the mouse. */

import type uPlot from 'uplot';
import type { TimeRange } from '../../spl/context.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import { h } from './dom.js';

export interface Brush {
  readonly bins: readonly TimeRange[];
  /** Is told the first and the last of the picked bins, or that there are none. */
  describe(first?: number, last?: number): void;
  onZoom?(range: TimeRange): void;
}

export function addBrush(chart: uPlot, area: HTMLElement, { bins, describe, onZoom }: Brush): void {
  const { over } = chart;
  const shade = over.appendChild(h('div', { class: 'brush', hidden: true }));
  const [start, end] = [bins[0].earliest, bins[bins.length - 1].latest];
  const percent = (micros: number): string => `${(micros / (end - start)) * 100}%`;
  let picked: { readonly anchor: number; readonly head: number } | undefined;
  let isDragging = false;

  const pick = (head: number | undefined, widens = false): void => {
    picked = head === undefined ? undefined : { anchor: widens && picked ? picked.anchor : head, head };
    const range = pickedRange();
    shade.hidden = !range;
    if (!picked || !range) return void describe();
    shade.style.left = percent(range.earliest - start);
    shade.style.width = percent(range.latest - range.earliest);
    describe(Math.min(picked.anchor, picked.head), Math.max(picked.anchor, picked.head));
  };
  const pickedRange = (): TimeRange | undefined =>
    picked && {
      earliest: bins[Math.min(picked.anchor, picked.head)].earliest,
      latest: bins[Math.max(picked.anchor, picked.head)].latest,
    };
  const zoom = (): void => {
    const range = pickedRange();
    if (range) onZoom?.(range);
  };
  const clear = (): void => {
    isDragging = false;
    pick(undefined);
  };
  const binAt = ({ clientX }: PointerEvent): number => {
    const time = chart.posToVal(clientX - over.getBoundingClientRect().left, 'x') * MICROS_PER_SECOND;
    return Math.max(
      bins.findLastIndex(({ earliest }) => earliest <= time),
      0,
    );
  };

  over.classList.toggle('zooms', onZoom !== undefined);
  over.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    isDragging = true;
    over.setPointerCapture(event.pointerId);
    pick(binAt(event));
  });
  over.addEventListener('pointermove', (event) => pick(binAt(event), isDragging));
  over.addEventListener('pointerup', ({ pointerType }) => {
    // A finger cannot hover, so a tap only shows the bin's figures.
    const isTap = pointerType === 'touch' && picked?.anchor === picked?.head;
    if (isDragging && !isTap) zoom();
    isDragging = false;
  });
  over.addEventListener('pointercancel', clear);
  over.addEventListener('pointerleave', ({ pointerType }) => pointerType === 'touch' || clear());
  area.addEventListener('blur', clear);
  area.addEventListener('keydown', (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const last = bins.length - 1;
    const heads: Record<string, number> = {
      ArrowLeft: (picked?.head ?? last + 1) - 1,
      ArrowRight: (picked?.head ?? -1) + 1,
      Home: 0,
      End: last,
    };
    if (Object.hasOwn(heads, event.key)) pick(Math.min(Math.max(heads[event.key], 0), last), event.shiftKey);
    else if (event.key === 'Enter') zoom();
    else if (event.key === 'Escape' && picked) clear();
    else return;
    event.preventDefault();
  });
}
