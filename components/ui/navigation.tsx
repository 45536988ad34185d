'use client';
// Next.js fixes its own base path at build time. Ours is a setting, so every link and navigation goes through here.
import NextLink from 'next/link';
import { usePathname, useRouter } from 'next/navigation';
import { type ComponentProps, createContext, type ReactNode, use, useCallback } from 'react';

export const BasePathContext = createContext('');

export function Link({ href, ...props }: ComponentProps<'a'> & { href: string }): ReactNode {
  const basePath = use(BasePathContext);
  return <NextLink prefetch={false} href={href.startsWith('/') ? basePath + href : href} {...props} />;
}

export function useNavigate(): (path: string) => void {
  const router = useRouter();
  const basePath = use(BasePathContext);
  return useCallback((path) => router.push(basePath + path), [router, basePath]);
}

/** Without the base path. */
export function usePath(): string {
  const basePath = use(BasePathContext);
  const path = usePathname();
  return path.startsWith(`${basePath}/`) ? path.slice(basePath.length) : path;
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
