import { createContext, use } from 'react';
import type { DashboardSettings } from '@/lib/api/settings';

export const SettingsContext = createContext<DashboardSettings | undefined>(undefined);

export function useSettings(): DashboardSettings {
  const settings = use(SettingsContext);
  if (!settings) throw new Error('useSettings needs the Providers of the root layout');
  return settings;
}
