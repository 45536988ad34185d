import GithubSlugger from 'github-slugger';
import { Marked } from 'marked';
import { withBasePath } from '../api/base-path';
import { escapeHtml } from '../api/html';
import { type ManualPage, manualPath, pageOfFile } from './pages';

export interface RenderedPage extends ManualPage {
  /** The ids of its headings, which are those that GitHub gives. */
  readonly anchors: readonly string[];
}

/** Where a link in `file` leads, from the package's root. Nothing for a link to a website. */
export function resolveLink(href: string, file: string): { file: string; hash: string } | undefined {
  const { protocol, pathname, hash } = new URL(href, `file:///${file}`);
  return protocol === 'file:' ? { file: pathname.slice(1), hash } : undefined;
}

/** Nothing for a file that only the repository has. */
function addressOf(href: string, from: string): string | undefined {
  const target = resolveLink(href, from);
  if (!target) return /^https?:/.test(href) ? href : undefined;
  const page = pageOfFile(target.file);
  return page === undefined ? undefined : withBasePath(manualPath(page + target.hash));
}

function diffLine(line: string): string {
  const text = escapeHtml(line);
  if (line.startsWith('-')) return `<del>${text}</del>`;
  return line.startsWith('+') ? `<ins>${text}</ins>` : text;
}

/** HTML in the text is left out. It is only comments, and pictures of the dashboard that the reader is looking at. */
export function renderPage(markdown: string, file: string): RenderedPage {
  const slugger = new GithubSlugger();
  const anchors: string[] = [];
  let title = '';
  const marked = new Marked({
    renderer: {
      html: () => '',
      code: ({ lang, text }) =>
        lang === 'diff' && `<pre><code>${text.split('\n').map(diffLine).join('\n')}</code></pre>\n`,
      heading({ text, tokens, depth }) {
        const id = slugger.slug(text);
        anchors.push(id);
        if (depth > 1) return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
        title = text.replaceAll('`', '');
        return '';
      },
      link({ href, tokens }) {
        const [address, text] = [addressOf(href, file), this.parser.parseInline(tokens)];
        return address ? `<a href="${escapeHtml(address)}">${text}</a>` : text;
      },
    },
  });
  const html = marked.parse(markdown, { async: false });
  return { title, html, anchors };
}
