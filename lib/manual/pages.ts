// The manual is the repository's Markdown. The dashboard shows the same files under /docs.

export interface ManualPage {
  readonly title: string;
  readonly html: string;
}

/** The files outside docs/, by their page's name. The README is the first page, and has the table of contents. */
const TOP_FILES = new Map([
  ['', 'README.md'],
  ['changelog', 'CHANGELOG.md'],
]);

/** The path from the package's root, or nothing for a name that no page could have. */
export function fileOfPage(name: string): string | undefined {
  return TOP_FILES.get(name) ?? (/^[a-z-]{1,64}$/.test(name) ? `docs/${name}.md` : undefined);
}

export function pageOfFile(file: string): string | undefined {
  return [...TOP_FILES].find(([, each]) => each === file)?.[0] ?? /^docs\/([a-z-]+)\.md$/.exec(file)?.[1];
}

/** `target` is a page's name, perhaps with a `#heading`. */
export function manualPath(target = ''): string {
  return /^(#|$)/.test(target) ? `/docs${target}` : `/docs/${target}`;
}
