'use client';
import { CSPProvider } from '@base-ui/react/csp-provider';
import { Tooltip } from '@base-ui/react/tooltip';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import type { DashboardSettings } from '@/lib/api/settings';
import { removeSecretDrafts } from '../ui/saved-drafts';
import { Toaster } from '../ui/toast';
import { SettingsContext } from './settings';

function createQueryClient(): QueryClient {
  // What changes arrives on the live stream, and a server on loopback answers even when the browser is offline.
  return new QueryClient({
    defaultOptions: {
      queries: { retry: false, refetchOnWindowFocus: false, networkMode: 'always' },
      mutations: { networkMode: 'always' },
    },
  });
}

export function Providers(props: { nonce?: string; settings: DashboardSettings; children: ReactNode }): ReactNode {
  const [queryClient] = useState(createQueryClient);
  useEffect(removeSecretDrafts, []);
  return (
    <CSPProvider nonce={props.nonce}>
      <QueryClientProvider client={queryClient}>
        <Tooltip.Provider delay={400}>
          <SettingsContext value={props.settings}>{props.children}</SettingsContext>
        </Tooltip.Provider>
        <Toaster />
      </QueryClientProvider>
    </CSPProvider>
  );
}
