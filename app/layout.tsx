import type { Metadata } from 'next';
import { cookies, headers } from 'next/headers';
import type { ReactNode } from 'react';
import { Providers } from '@/components/shell/providers';
import { parseTheme, THEME_COOKIE } from '@/components/shell/theme';
import { Workspace } from '@/components/shell/workspace';
import type { DashboardSettings } from '@/lib/api/settings';
import { getForPage } from './_server/router';
import './globals.css';

export const metadata: Metadata = { title: { default: 'Headway', template: '%s · Headway' } };

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = parseTheme((await cookies()).get(THEME_COOKIE)?.value);
  const nonce = (await headers()).get('x-nonce') ?? undefined;
  const settings = await getForPage<DashboardSettings>('/api/headway/settings');
  return (
    <html lang="en" data-theme={theme}>
      <body>
        <Providers nonce={nonce} settings={settings}>
          <Workspace>{children}</Workspace>
        </Providers>
      </body>
    </html>
  );
}
