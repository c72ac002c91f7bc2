/** Ignores any error. For a look at a path whose errors are reported when it is walked or read. */
export function tryOrUndefined<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
