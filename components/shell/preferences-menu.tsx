'use client';
import { BookOpen, HardDrive, Keyboard, LogOut, Monitor, Moon, Settings2, Sun } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { manualPath } from '@/lib/manual/pages';
import { useOfflineReason } from '../live/use-connection';
import { serverUrl } from '../ui/api';
import { Button } from '../ui/button';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu';
import { useNavigate } from '../ui/navigation';
import { removeDrafts } from '../ui/saved-drafts';
import { useSettings } from './settings';
import { applyTheme } from './theme';

export const THEMES = [
  { theme: 'system', label: 'System', icon: Monitor },
  { theme: 'light', label: 'Light', icon: Sun },
  { theme: 'dark', label: 'Dark', icon: Moon },
] as const;

export function PreferencesMenu({ onHelp }: { onHelp: () => void }): ReactNode {
  const { user } = useSettings();
  const navigate = useNavigate();
  const offline = useOfflineReason();
  const signOut = useRef<HTMLFormElement>(null);
  return (
    <>
      <Menu side="right" trigger={<Button variant="ghost" size="lg" icon={Settings2} aria-label="Preferences" />}>
        <ThemeChoices />
        <MenuSeparator />
        <MenuItem icon={HardDrive} onSelect={() => navigate('/settings')}>
          Settings
        </MenuItem>
        <MenuItem icon={BookOpen} onSelect={() => navigate(manualPath())}>
          Manual
        </MenuItem>
        <MenuItem icon={Keyboard} onSelect={onHelp}>
          Keyboard shortcuts
        </MenuItem>
        {user && (
          <MenuItem
            icon={LogOut}
            description={user}
            disabledReason={offline}
            onSelect={() => signOut.current?.requestSubmit()}
          >
            Sign out
          </MenuItem>
        )}
      </Menu>
      <form ref={signOut} hidden method="post" action={serverUrl('/sign-out')} onSubmit={removeDrafts} />
    </>
  );
}

/** Mounted when the menu opens, so it reads the theme of that moment. */
function ThemeChoices(): ReactNode {
  const current = document.documentElement.dataset.theme;
  return THEMES.map(({ theme, label, icon }) => (
    <MenuItem key={theme} icon={icon} checked={theme === current} onSelect={() => applyTheme(theme)}>
      {label} theme
    </MenuItem>
  ));
}
