'use client';
import type { ReactNode } from 'react';
import { ConnectionBanner } from './connection-banner';
import { Rail } from './rail';
import { ThemeMenu } from './theme-menu';

/** A page fills `main`, a column as high as the window, and scrolls inside it. */
export function Workspace({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex h-dvh max-md:flex-col-reverse">
      <Rail>
        <ThemeMenu />
      </Rail>
      <main className="relative isolate flex min-h-0 min-w-0 flex-1 flex-col">{children}</main>
      <ConnectionBanner />
    </div>
  );
}
