/**
 * Keeps the screen in step with the URL.
 *
 * Invariant: a search that may write starts only from the Search button, the Enter key or its own "Run it" button. A
 * link, a reload, Back and a click on a result never start one, and a query that they brought needs "Run it".
 */

import type { ErrorBody } from '../../base/errors.js';
import { button, fill, h } from '../draw/dom.js';
import { failureNotice, notice, warningNotice } from '../draw/notices.js';
import { type Address, addressIn, fragmentOf, isSameSearch } from '../state/address.js';
import { Api, failureOf, REFUSED_TOKEN } from '../state/api.js';
import { Run } from '../state/run.js';
import { forgetToken, keptToken } from '../state/token.js';
import { RunView } from './run-view.js';
import { SearchForm } from './search-form.js';
import { showSignIn } from './sign-in.js';
import { drawWelcome } from './welcome.js';

interface Opening {
  /** Whether the user has just asked for this very query to be run. */
  readonly isAsked?: boolean;
  readonly warning?: string;
}

export class App {
  private readonly main = h('main', { tabindex: '-1' });
  private readonly form: SearchForm;
  private api: Api | undefined;
  private view: RunView | undefined;
  /** Present until the server has checked the query. */
  private preparing: AbortController | undefined;
  /** The query in the form, if the user did not ask for it. */
  private unasked: string | undefined;

  constructor(private readonly root: HTMLElement) {
    this.form = new SearchForm(
      {
        search: (typed, isSubmitted) => {
          const isAsked = isSubmitted && typed.query !== this.unasked;
          const old = addressIn(location.hash);
          this.go({ ...old, ...typed, tab: typed.query === old.query ? old.tab : 'results' }, { isAsked });
        },
        stop: () => this.stop(),
      },
      [button('Sign out', () => this.signOut(), { class: 'link dim' })],
    );
  }

  start(): void {
    addEventListener('hashchange', () => this.follow());
    addEventListener('keydown', (event) => this.press(event));
    const token = keptToken();
    if (token === undefined) showSignIn(this.root, (typed) => this.enter(typed));
    else this.enter(token);
  }

  private enter(token: string): void {
    const api = new Api(token, () => this.api === api && this.signOut(REFUSED_TOKEN));
    this.api = api;
    fill(this.root, h('header', {}, this.form.element), this.main);
    this.follow();
    if (addressIn(location.hash).query === '') this.form.focus();
  }

  private signOut(problem?: ErrorBody): void {
    this.close();
    this.api = undefined;
    fill(this.main);
    forgetToken();
    showSignIn(this.root, (token) => this.enter(token), problem);
  }

  /** Shows what the URL holds, after it changed from outside: by a link, by Back or by the address bar. */
  private follow(): void {
    if (!this.api) return;
    const address = addressIn(location.hash);
    history.replaceState(null, '', fragmentOf(address));
    if (this.view && isSameSearch(this.view.run.address, address)) this.view.update(address);
    else void this.open(address, {});
  }

  private go(address: Address, opening: Opening): void {
    const fragment = fragmentOf(address);
    if (fragment !== location.hash) history.pushState(null, '', fragment);
    void this.open(address, opening);
  }

  private async open(address: Address, opening: Opening): Promise<void> {
    const { api, form, main } = this;
    if (!api) return;
    this.close();
    this.preparing = new AbortController();
    const { signal } = this.preparing;
    document.title = address.query === '' ? 'logidx' : `${address.query} · logidx`;
    form.show(address);
    this.unasked = opening.isAsked ? undefined : form.typedQuery;
    form.setBusy(true);
    // What was clicked is about to go, and the keyboard would have to start again from the top.
    if (main.contains(document.activeElement)) main.focus({ preventScroll: true });
    fill(main);
    try {
      const prepared = await (address.query === '' ? drawWelcome : Run.prepare)(api, address, signal);
      if (signal.aborted) return;
      this.close();
      if (!(prepared instanceof Run)) fill(main, prepared);
      else if (prepared.outline.mayWrite && !opening.isAsked) this.askFirst(prepared);
      else this.run(prepared, opening.warning);
    } catch (error) {
      if (signal.aborted) return;
      this.close();
      const failure = failureOf(error);
      fill(main, failureNotice(failure));
      if (failure.location && opening.isAsked) form.pointAt(failure.location);
    }
  }

  private askFirst({ address, outline }: Run): void {
    const heading = outline.writes
      ? 'This search writes to the store, so it has not been run.'
      : 'This search has a map, which could write to the store, so it has not been run.';
    const confirm = button('Run it', () => this.go(address, { isAsked: true }));
    fill(
      this.main,
      notice(
        'warning',
        heading,
        h('pre', {}, address.query),
        h('p', {}, 'Read it first, if the link came from someone else.'),
        confirm,
      ),
    );
  }

  private run(run: Run, warning: string | undefined): void {
    const view = new RunView(run, run.address, (address, next) => this.go(address, { warning: next }));
    this.view = view;
    run.onChange = () => {
      view.update();
      this.form.setBusy(run.isBusy);
    };
    fill(this.main, warning && warningNotice(warning), view.element);
    void run.start();
  }

  private stop(): void {
    this.view?.run.stop();
    if (!this.preparing) return;
    this.close();
    fill(this.main, notice('warning', 'The search was stopped before it began.'));
  }

  private close(): void {
    this.preparing?.abort();
    this.view?.run.close();
    this.preparing = undefined;
    this.view = undefined;
    this.form.setBusy(false);
  }

  private press(event: KeyboardEvent): void {
    if (!this.api || event.defaultPrevented || event.ctrlKey || event.metaKey || document.querySelector('dialog'))
      return;
    if (event.key === 'Escape') this.stop();
    if (event.key !== '/' || (event.target instanceof Element && event.target.matches('input, textarea, select')))
      return;
    event.preventDefault();
    this.form.focus();
  }
}
