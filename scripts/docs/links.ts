import { existsSync, readFileSync } from 'node:fs';
import { marked } from 'marked';
import { fileOfPage } from '@/lib/manual/pages';
import { renderPage, resolveLink } from '@/lib/manual/render';

function faultOf(file: string, anchor: string | undefined): string | undefined {
  if (!existsSync(file)) return `there is no ${file}`;
  if (!anchor || renderPage(readFileSync(file, 'utf8'), file).anchors.includes(anchor)) return undefined;
  return `${file} has no heading #${anchor}`;
}

function linksIn(markdown: string): string[] {
  const links: string[] = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => {
    if (token.type === 'link' || token.type === 'image') links.push(token.href);
    if (token.type === 'html') links.push(...(token.raw.match(/(?<=\b(?:href|src|srcset)=")[^"]+/g) ?? []));
  });
  return links;
}

/** Links to websites are not followed. */
export function brokenLinks(file: string): string[] {
  return linksIn(readFileSync(file, 'utf8')).flatMap((href) => {
    const target = resolveLink(href, file);
    const fault = target && faultOf(target.file, target.hash.slice(1));
    return fault ? [`${file} links to ${href}, but ${fault}`] : [];
  });
}

export function brokenTopics(topics: Readonly<Record<string, { readonly target: string }>>): string[] {
  return Object.values(topics).flatMap(({ target }) => {
    const [page = '', anchor] = target.split('#');
    const fault = faultOf(fileOfPage(page) ?? page, anchor);
    return fault ? [`The dashboard links to ${target}, but ${fault}`] : [];
  });
}
