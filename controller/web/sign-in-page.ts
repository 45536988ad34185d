// Whole in itself, so that nothing of the dashboard has to be served to a stranger.
import { BASE_PATH } from '@/lib/api/base-path';
import { escapeHtml } from '@/lib/api/html';

export interface SignInView {
  /** The page to go on to. */
  readonly next: string;
  readonly problem?: string;
  /** Where to find a token, if one will do. */
  readonly tokenHint?: string;
  readonly singleSignOn: boolean;
}

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#d4d4d8, #3f3f46); --accent: #4f46e5 }
* { box-sizing: border-box }
body { margin: 0; min-height: 100vh; display: grid; place-items: center; font: 15px/1.5 system-ui, sans-serif;
  background: light-dark(#fafafa, #0b0b0e); color: light-dark(#18181b, #f4f4f5) }
main { width: min(25rem, 100% - 2rem); padding: 2rem; border: 1px solid var(--line); border-radius: 14px;
  background: light-dark(#fff, #151519) }
main, form { display: grid; gap: .75rem }
h1 { margin: 0; font-size: 1.3rem; letter-spacing: -.01em }
p { margin: 0; color: light-dark(#52525b, #a1a1aa) }
[role=alert] { color: light-dark(#b91c1c, #fca5a5) }
label { font-weight: 500 }
input, .button { padding: .55rem .75rem; border: 1px solid var(--line); border-radius: 8px; font: inherit }
input { background: none; color: inherit }
.button { border: 0; background: var(--accent); color: #fff; font-weight: 500; text-align: center;
  text-decoration: none; cursor: pointer }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }`;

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
<h1>Sign in to Headway</h1>
${problem ? `<p role="alert">${escapeHtml(problem)}</p>` : ''}
${singleSignOn ? `<a class="button" href="${provider}">Continue with single sign-on</a>` : ''}
${tokenHint ? tokenForm(next, tokenHint) : ''}
</main>
</html>`;
}
