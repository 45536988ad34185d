import { useEffect } from 'react';

/** Keeps the count in front of the tab's title, which Next.js writes anew for each page. */
export function useTitleCount(count: number): void {
  useEffect(() => {
    const apply = (): void => {
      const bare = document.title.replace(/^\(\d+\) /, '');
      const title = count > 0 && bare ? `(${count}) ${bare}` : bare;
      if (title !== document.title) document.title = title;
    };
    apply();
    if (count === 0) return undefined;
    const observer = new MutationObserver(apply);
    observer.observe(document.head, { childList: true, characterData: true, subtree: true });
    return () => observer.disconnect();
  }, [count]);
}
