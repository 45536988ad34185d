import type { Metadata } from 'next';
import { cookies, headers } from 'next/headers';
import type { ReactNode } from 'react';
import { Providers } from '@/components/shell/providers';
import { parseTheme, THEME_COOKIE } from '@/components/shell/theme';
import { Workspace } from '@/components/shell/workspace';
import { PAGE_KEY_HEADER, STORE_KEY_SCRIPT, signInPath } from '@/lib/api/session';
import type { DashboardSettings } from '@/lib/api/settings';
import { getForPage } from './_server/router';
import './globals.css';

export const metadata: Metadata = { title: { default: 'Headway', template: '%s · Headway' } };

/** A browser that has the cookie but has lost the key signs in again. */
const SESSION_SCRIPT = `{${STORE_KEY_SCRIPT}
if (!key) location.replace(${JSON.stringify(signInPath(''))} + encodeURIComponent(location.pathname + location.search));
}`;

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = parseTheme((await cookies()).get(THEME_COOKIE)?.value);
  const sent = await headers();
  const nonce = sent.get('x-nonce') ?? undefined;
  const settings = await getForPage<DashboardSettings>('/api/headway/settings');
  return (
    <html lang="en" data-theme={theme}>
      <body>
        {sent.get(PAGE_KEY_HEADER) && (
          <script nonce={nonce} suppressHydrationWarning>
            {SESSION_SCRIPT}
          </script>
        )}
        <Providers nonce={nonce} settings={settings}>
          <Workspace>{children}</Workspace>
        </Providers>
      </body>
    </html>
  );
}
