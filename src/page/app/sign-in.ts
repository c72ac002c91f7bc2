/** Asks for a token, and checks it with the server. */

import type { ErrorBody } from '../../base/errors.js';
import { fill, h } from '../draw/dom.js';
import { failureNotice, warningNotice } from '../draw/notices.js';
import { Api, failureOf, REFUSED_TOKEN } from '../state/api.js';
import { keepToken } from '../state/token.js';

/** `fetch` refuses a header with anything else. */
const SENDABLE = /^[\x20-\x7e\xa0-\xff]+$/;

export function showSignIn(root: HTMLElement, signedIn: (token: string) => void, problem?: ErrorBody): void {
  // The input has no name, so that not even a form that the browser sent by itself could put it in a URL.
  const input = h('input', { type: 'password', id: 'token', required: true, autocomplete: 'current-password' });
  const remembers = h('input', { type: 'checkbox' });
  const problems = h('div', {}, problem && failureNotice(problem));
  const form = h(
    'form',
    { class: 'card sign-in' },
    h('h1', {}, 'logidx'),
    !isSecureContext &&
      warningNotice('This page is not served over HTTPS, so the token will cross the network as plain text.'),
    // A password manager files a secret under a user name.
    h('input', { hidden: true, autocomplete: 'username', value: 'logidx' }),
    h('label', { for: 'token' }, 'Token'),
    input,
    h('label', { class: 'check' }, remembers, 'Remember it in this browser, so that links open at once'),
    h('button', { class: 'primary' }, 'Sign in'),
    problems,
    h('p', { class: 'dim' }, 'On the server, ', h('code', {}, 'logidx token add NAME --can search'), ' makes one.'),
  );
  const submit = async (token: string): Promise<void> => {
    let failure: ErrorBody | undefined = REFUSED_TOKEN;
    if (SENDABLE.test(token)) failure = await new Api(token).ask('overview', null).then(() => undefined, failureOf);
    if (!form.isConnected) return;
    if (failure) {
      fill(problems, failureNotice(failure));
      return input.select();
    }
    keepToken(token, remembers.checked);
    signedIn(token);
  };
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void submit(input.value.trim());
  });
  document.title = 'logidx';
  fill(root, h('main', {}, form));
  input.focus();
}
