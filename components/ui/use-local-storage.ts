import { useMemo } from 'react';
import { createStore, useStore } from 'zustand';
import { toast } from './toast';

const PREFIX = 'headway:';

/** A copy of localStorage, as JSON by key. It also holds what is not written there, for as long as the page lives. */
const saved = createStore<Record<string, string | undefined>>(() => ({}));
let hasWarned = false;

if (typeof window !== 'undefined') {
  try {
    saved.setState(localStorage);
  } catch {
    // Storage is off, which the first write reports.
  }
  addEventListener('storage', ({ key, newValue }) => key && saved.setState({ [key]: newValue ?? undefined }));
}

function write(key: string, json: string | undefined, persist: boolean): void {
  saved.setState({ [key]: json });
  try {
    if (json !== undefined && persist) localStorage.setItem(key, json);
    else localStorage.removeItem(key);
    hasWarned = false;
  } catch {
    if (!hasWarned)
      toast('This will not survive a reload', { description: 'The browser’s storage is full or off.', failed: true });
    hasWarned = true;
  }
}

/**
 * State that this browser keeps, and shares between its tabs. Undefined until something is saved. A value that
 * `isSensitive` stays in this page's memory.
 */
export function useLocalStorage<Value>(
  name: string,
  isSensitive?: (value: Value) => boolean,
): [Value | undefined, (value: Value | undefined) => void] {
  const json = useStore(saved, (all) => all[PREFIX + name]);
  const value = useMemo(() => (json === undefined ? undefined : (JSON.parse(json) as Value)), [json]);
  return [value, (next) => write(PREFIX + name, JSON.stringify(next), next !== undefined && !isSensitive?.(next))];
}

export function removeFromLocalStorage(matches: (name: string, json: string) => boolean): void {
  for (const [key, json] of Object.entries(saved.getState())) {
    if (json && key.startsWith(PREFIX) && matches(key.slice(PREFIX.length), json)) write(key, undefined, false);
  }
}
