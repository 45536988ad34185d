import { type RefObject, useLayoutEffect, useRef } from 'react';

/**
 * Keeps an element from shrinking until `resetKey` or its width changes, so that the content below does not jump as
 * lines come and go.
 */
export function useNoShrink(resetKey: string): RefObject<HTMLElement | null> {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    let width = element.offsetWidth;
    const hold = (): void => {
      if (element.offsetWidth !== width) element.style.minHeight = '';
      width = element.offsetWidth;
      element.style.minHeight = `${element.offsetHeight}px`;
    };
    const observer = new ResizeObserver(hold);
    observer.observe(element);
    return () => {
      observer.disconnect();
      element.style.minHeight = '';
    };
  }, [resetKey]);
  return ref;
}
