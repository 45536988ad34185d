// Self-contained, so that no dashboard asset is served before sign-in.

import { BASE_PATH } from '@/lib/api/base-path';
import { escapeHtml } from '@/lib/api/html';
import { SESSION_KEY_PARAMETER, STORE_KEY_SCRIPT } from '@/lib/api/session';

export interface SignInView {
  /** The page to go on to. */
  readonly next: string;
  readonly problem?: string;
  /** Where to find a token, if one will do. */
  readonly tokenHint?: string;
  readonly singleSignOn: boolean;
}

/** Copies of the dashboard's design tokens and logo. */
const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#e2e4e9, #2a2f3a); --text: light-dark(#16181d, #e7e9ee);
  --surface: light-dark(#fff, #171a21) }
* { box-sizing: border-box }
body { margin: 0; min-height: 100dvh; display: grid; place-items: center; font: 14px/20px system-ui, sans-serif;
  background: light-dark(#f7f8fa, #0e1014); color: var(--text) }
main { width: min(24rem, 100% - 2rem); padding: 32px; gap: 16px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--surface) }
main, form { display: grid }
form { gap: 8px }
h1 { margin: 0; font-size: 18px; line-height: 24px; font-weight: 600; letter-spacing: -.02em }
p { margin: 0; font-size: 13px; color: light-dark(#5c6370, #9aa3b2) }
[role=alert] { color: light-dark(#c22b2b, #ff8080) }
label { font-weight: 500 }
input, .button { padding: 7px 10px; border: 1px solid var(--line); border-radius: 6px; font: inherit }
input { min-width: 0; background: none; color: inherit }
.button { border-color: var(--text); background: var(--text); color: var(--surface); font-weight: 500;
  text-align: center; text-decoration: none; cursor: pointer }
form .button { margin-top: 8px }
svg { fill: var(--text) }
svg g { fill: none; stroke: var(--surface); stroke-width: 2.2; stroke-linecap: round; stroke-linejoin: round }
:focus-visible { outline: 2px solid light-dark(#1d5fd1, #6ea8ff); outline-offset: 1px }`;
const LOGO = `<svg aria-hidden="true" viewBox="0 0 24 24" width="32" height="32"><rect width="24" height="24" rx="6"/>
<g><path d="m6.5 7.5 4.5 4.5-4.5 4.5" opacity=".45"/><path d="m13 7.5 4.5 4.5-4.5 4.5"/></g></svg>`;

function tokenForm(next: string, hint: string): string {
  return `<form method="post" action="${BASE_PATH}/sign-in">
<input type="hidden" name="next" value="${escapeHtml(next)}">
<label for="token">Token</label>
<input id="token" name="token" type="password" autocomplete="current-password" aria-describedby="hint" required autofocus>
<p id="hint">${escapeHtml(hint)}</p>
<button class="button">Sign in</button>
</form>`;
}

export function signInPage({ next, problem, tokenHint, singleSignOn }: SignInView): string {
  const provider = escapeHtml(`${BASE_PATH}/oauth2/redirect?redirect=${encodeURIComponent(next)}`);
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Headway</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<main>
${LOGO}
<h1>Sign in to Headway</h1>
${problem ? `<p role="alert">${escapeHtml(problem)}</p>` : ''}
${singleSignOn ? `<a class="button" href="${provider}">Continue with single sign-on</a>` : ''}
${tokenHint ? tokenForm(next, tokenHint) : ''}
</main>
</html>`;
}

/** A link from elsewhere to an artifact or an API route has no session key. This page adds it, and goes on. */
export function addKeyPage(next: string, nonce: string): string {
  return `<!doctype html>
<html lang="en">
<title>Headway</title>
<style>${STYLE}</style>
<p><a href="${escapeHtml(next)}">Open the file</a>, or <a href="${BASE_PATH}/">go to the dashboard</a>.</p>
<script nonce="${nonce}">${STORE_KEY_SCRIPT}
const next = new URL(document.links[0].href);
next.searchParams.set('${SESSION_KEY_PARAMETER}', key ?? '');
location.replace(next);
</script>
</html>`;
}
