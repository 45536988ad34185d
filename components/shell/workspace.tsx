'use client';
import { Eye, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Kbd } from '../ui/badge';
import { IconButton } from '../ui/button';
import { useShortcuts } from '../ui/use-shortcuts';
import { ConnectionBanner } from './connection-banner';
import { Palette } from './palette';
import { PreferencesMenu } from './preferences-menu';
import { Rail } from './rail';
import { useReadOnlyReason } from './rights';
import { ShortcutHelp } from './shortcut-help';
import { useFocusKeeper } from './use-focus-keeper';

/** A page fills `main`, a column as high as the window, and scrolls inside it. */
export function Workspace({ children }: { children: ReactNode }): ReactNode {
  const [overlay, setOverlay] = useState<'palette' | 'help'>();
  const readOnly = useReadOnlyReason();
  const close = (): void => setOverlay(undefined);
  const showHelp = (): void => setOverlay('help');
  useFocusKeeper();
  useShortcuts({ 'mod+k': () => setOverlay(overlay === 'palette' ? undefined : 'palette'), '?': showHelp });
  return (
    <div className="flex h-dvh max-md:flex-col-reverse">
      <Rail>
        <IconButton
          size="lg"
          icon={Search}
          label="Command palette"
          tooltip={
            <>
              Find anything <Kbd>Ctrl/⌘ K</Kbd>
            </>
          }
          className="max-md:hidden"
          onClick={() => setOverlay('palette')}
        />
        <PreferencesMenu onHelp={showHelp} />
      </Rail>
      <main className="relative isolate flex min-h-0 min-w-0 flex-1 flex-col">
        {readOnly && (
          <p className="flex shrink-0 items-center gap-2 border-b bg-sunken px-4 py-1 text-xs text-muted">
            <Eye aria-hidden className="size-3.5 shrink-0" />
            {readOnly}, so you can look but not act.
          </p>
        )}
        {children}
      </main>
      <ConnectionBanner />
      {overlay === 'palette' && <Palette onClose={close} onHelp={showHelp} />}
      {overlay === 'help' && <ShortcutHelp onClose={close} />}
    </div>
  );
}
