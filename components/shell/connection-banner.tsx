'use client';
import { WifiOff } from 'lucide-react';
import { useOffline } from 'next/offline';
import type { ReactNode } from 'react';
import { signInPath } from '@/lib/api/session';
import { formatClock } from '@/lib/format/time';
import { useConnection } from '../live/use-connection';

/** Floats, so that the page under it does not move. */
export function ConnectionBanner(): ReactNode {
  const { state, lastUpdateMs } = useConnection();
  const awaitsPage = useOffline();
  return (
    <output
      data-connection={state}
      className="pointer-events-none fixed inset-x-0 top-14 z-50 flex justify-center md:top-2"
    >
      {(lastUpdateMs !== undefined || awaitsPage) && (
        <span className="popup pointer-events-auto mx-3 flex min-h-8 items-center gap-2 rounded-2xl px-3">
          <WifiOff aria-hidden className="size-3.5 text-waiting" />
          {state === 'signed-out' ? 'Signed out' : 'Reconnecting'}
          {lastUpdateMs !== undefined && `, last update ${formatClock(lastUpdateMs)}`}
          {awaitsPage && '. The page opens once the server answers'}
          {state === 'signed-out' && (
            <button
              type="button"
              className="link"
              onClick={() => location.assign(signInPath(location.pathname + location.search))}
            >
              Sign in
            </button>
          )}
        </span>
      )}
    </output>
  );
}
