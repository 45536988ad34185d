'use client';
import NextLink from 'next/link';
import { useRouter } from 'next/navigation';
import { type ComponentProps, type ReactNode, useCallback } from 'react';

/** It does not prefetch: a list of fifty runs would have the server render fifty pages. */
export function Link(props: ComponentProps<'a'> & { href: string }): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}

export function useNavigate(): (path: string) => void {
  const router = useRouter();
  return useCallback((path) => router.push(path), [router]);
}

/** Changes the query string without asking the server; `useSearchParams` follows. An empty value removes its key. */
export function setSearchParams(changes: Readonly<Record<string, string | undefined>>): void {
  const url = new URL(location.href);
  for (const [key, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(key, value);
    else url.searchParams.delete(key);
  }
  history.replaceState(null, '', url);
}
