export type Theme = 'system' | 'light' | 'dark';

/** A cookie, so that the server draws the first frame in the right theme. */
export const THEME_COOKIE = 'headway-theme';
const YEAR_S = 365 * 86_400;

export function parseTheme(text: string | undefined): Theme {
  return text === 'light' || text === 'dark' ? text : 'system';
}

export function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  document.cookie = `${THEME_COOKIE}=${theme}; path=/; max-age=${YEAR_S}; samesite=lax`;
}
