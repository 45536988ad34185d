// Browsers send a cookie to every port of a host, but keep localStorage apart by port. So a session is a cookie and
// a key in localStorage, and the API needs both.
import { BASE_PATH } from './base-path';

export const SESSION_KEY_HEADER = 'x-headway-session-key';
/** For links, images and EventSource, which cannot send a header. */
export const SESSION_KEY_PARAMETER = 'sessionKey';
/** The middleware gives the key to the code that renders a page, since a request for a page cannot bring it. */
export const PAGE_KEY_HEADER = 'x-headway-page-key';
export const SESSION_KEY_ITEM = `headway-session-key:${BASE_PATH}`;
export const SESSION_KEY_FRAGMENT = '#session-key=';

/** Runs before anything else on a page. Signing in hands the key over in the fragment, which no server receives. */
export const STORE_KEY_SCRIPT = `
const item = ${JSON.stringify(SESSION_KEY_ITEM)};
if (location.hash.startsWith('${SESSION_KEY_FRAGMENT}')) {
  localStorage.setItem(item, location.hash.slice(${SESSION_KEY_FRAGMENT.length}));
  history.replaceState(null, '', location.pathname + location.search);
}
const key = localStorage.getItem(item);`;

export function signInPath(next: string): string {
  return `${BASE_PATH}/sign-in?next=${encodeURIComponent(next)}`;
}
