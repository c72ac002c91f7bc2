/** Keeps the token for this tab, or for this browser if the user asks. No cookie holds it, so no other site can use it. */

const KEY = 'logidx.token';

/** A browser that is set to keep no data throws at any use of its storage. The token then lasts until a reload. */
function attempt<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export function keptToken(): string | undefined {
  return attempt(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY)) ?? undefined;
}

export function keepToken(token: string, outlivesTab: boolean): void {
  attempt(() => (outlivesTab ? localStorage : sessionStorage).setItem(KEY, token));
}

export function forgetToken(): void {
  attempt(() => sessionStorage.removeItem(KEY));
  attempt(() => localStorage.removeItem(KEY));
}
