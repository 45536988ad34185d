'use client';
import { Monitor, Moon, Sun, SunMoon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { Menu, MenuItem } from '../ui/menu';
import { applyTheme } from './theme';

export const THEMES = [
  { theme: 'system', label: 'System', icon: Monitor },
  { theme: 'light', label: 'Light', icon: Sun },
  { theme: 'dark', label: 'Dark', icon: Moon },
] as const;

export function ThemeMenu(): ReactNode {
  return (
    <Menu side="right" trigger={<Button variant="ghost" size="lg" icon={SunMoon} aria-label="Theme" />}>
      <ThemeChoices />
    </Menu>
  );
}

function ThemeChoices(): ReactNode {
  const current = document.documentElement.dataset.theme;
  return THEMES.map(({ theme, label, icon }) => (
    <MenuItem key={theme} icon={icon} checked={theme === current} onSelect={() => applyTheme(theme)}>
      {label}
    </MenuItem>
  ));
}
