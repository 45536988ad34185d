import { useMemo, useSyncExternalStore } from 'react';
import { toast } from './toast';

const listeners = new Set<() => void>();
/** Holds what the browser's storage would not take, for as long as the page lives. */
const unsaved = new Map<string, string | null>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener('storage', listener);
  return () => {
    listeners.delete(listener);
    removeEventListener('storage', listener);
  };
}

function read(key: string): string | null {
  if (unsaved.has(key)) return unsaved.get(key) ?? null;
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

function write(key: string, json: string | null): void {
  try {
    if (json === null) localStorage.removeItem(key);
    else localStorage.setItem(key, json);
    unsaved.delete(key);
  } catch {
    if (!unsaved.has(key))
      toast('This will not survive a reload', { description: 'The browser’s storage is full or off.', failed: true });
    unsaved.set(key, json);
  }
  for (const listener of listeners) listener();
}

/** State that this browser keeps, and shares between its tabs. Undefined until something is saved. */
export function useSaved<Value>(name: string): [Value | undefined, (value: Value | undefined) => void] {
  const key = `headway:${name}`;
  const json = useSyncExternalStore(
    subscribe,
    () => read(key),
    () => null,
  );
  const value = useMemo(() => (json === null ? undefined : (JSON.parse(json) as Value)), [json]);
  return [value, (next) => write(key, next === undefined ? null : JSON.stringify(next))];
}
