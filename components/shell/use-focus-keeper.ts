import { useEffect } from 'react';

/** No event tells that the focused element has left the page. */
const LOOK_MS = 200;

/** When a button goes because its work is done, the focus stays near it and does not fall back to the top of the page. */
export function useFocusKeeper(): void {
  useEffect(() => {
    let path: HTMLElement[] = [];
    const remember = (event: FocusEvent): void => {
      const elements = event.composedPath().filter((each) => each instanceof HTMLElement);
      // A dialog gives the focus back to its trigger, and so the trigger is the one to remember.
      if (elements.some(({ tagName }) => tagName === 'MAIN')) path = elements;
    };
    const timer = setInterval(() => {
      if (path[0]?.isConnected !== false || document.activeElement !== document.body) return;
      const nearest = path.find((each) => each.isConnected && each.checkVisibility());
      path = [];
      if (!nearest || nearest === document.body) return;
      if (!nearest.hasAttribute('tabindex')) {
        nearest.tabIndex = -1;
        nearest.style.outline = 'none';
      }
      nearest.focus({ preventScroll: true });
    }, LOOK_MS);
    document.addEventListener('focusin', remember);
    return () => {
      clearInterval(timer);
      document.removeEventListener('focusin', remember);
    };
  }, []);
}
