/** Decides when the screen is drawn: at once after a key, and at a bounded rate while searches deliver results. */

export const FRAME_MILLISECONDS = 30;

export class FramePacer {
  private timer: NodeJS.Timeout | undefined;
  private isDue = false;
  private drawnAt = 0;

  constructor(private readonly draw: () => void) {}

  now(): void {
    clearTimeout(this.timer);
    [this.timer, this.isDue, this.drawnAt] = [undefined, false, performance.now()];
    this.draw();
  }

  /** Draws once, after the keys that are already queued have been handled. */
  soon(): void {
    if (!this.isDue) setImmediate(() => this.now());
    this.isDue = true;
  }

  atNextFrame(): void {
    this.timer ??= setTimeout(() => this.now(), Math.max(this.drawnAt + FRAME_MILLISECONDS - performance.now(), 0));
  }
}
