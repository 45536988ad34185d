import { useEffect, useEffectEvent } from 'react';

/** Keyed by `KeyboardEvent.key`, or `mod+k` for Ctrl or ⌘. A handler that returns false leaves the key to the browser. */
export type Shortcuts = Readonly<Record<string, ((event: KeyboardEvent) => unknown) | undefined>>;

const TAKES_KEYS =
  'input:not([type=checkbox]), textarea, select, [contenteditable=true], [role=dialog], [role=menu], [role=listbox]';
const TAKES_ENTER = 'a, button, summary';

/** Plain keys are left alone while the person types, or is in a dialog or menu. */
export function useShortcuts(shortcuts: Shortcuts): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.altKey || event.isComposing) return;
    const modified = event.ctrlKey || event.metaKey;
    const within = (selector: string): boolean => event.target instanceof Element && !!event.target.closest(selector);
    if (!modified && (within(TAKES_KEYS) || (event.key === 'Enter' && within(TAKES_ENTER)))) return;
    const handler = shortcuts[modified ? `mod+${event.key}` : event.key];
    if (handler && handler(event) !== false) event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  }, []);
}
