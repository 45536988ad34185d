import { expect, test } from 'vitest';
import { fileOfPage } from './pages';
import { renderPage } from './render';

const html = (markdown, file = 'docs/cli.md') => renderPage(markdown, file).html.trim();

test.each([
  ['cron.md#syntax', 'docs/cli.md', '/docs/cron#syntax'],
  ['#run', 'docs/cli.md', '/docs/cli#run'],
  ['docs/tutorial.md', 'README.md', '/docs/tutorial'],
  ['../README.md#limits', 'docs/cli.md', '/docs#limits'],
  ['../CHANGELOG.md', 'docs/cli.md', '/docs/changelog'],
  ['https://example.com/a', 'docs/cli.md', 'https://example.com/a'],
])('the link %s in %s leads to %s', (href, file, address) => {
  expect(html(`[there](${href})`, file)).toBe(`<p><a href="${address}">there</a></p>`);
});

test('a link that the dashboard cannot follow is text', () => {
  expect(html('[a](../deploy/chart/values.yaml) [b](javascript:void)')).toBe('<p>a b</p>');
});

test('HTML is left out, and code stays text', () => {
  expect(html('<script>1</script>\n\n`<name>`')).toBe('<p><code>&lt;name&gt;</code></p>');
});

test('only a diff has its removed and added lines marked', () => {
  expect(html('```diff\n# a\n- <b>\n+ c\n```')).toBe(
    '<pre><code># a\n<del>- &#60;b&#62;</del>\n<ins>+ c</ins></code></pre>',
  );
  expect(html('```yaml\n- a\n```')).toBe('<pre><code class="language-yaml">- a\n</code></pre>');
});

test('headings get the ids that GitHub gives them', () => {
  expect(renderPage("# The `headway` command\n## Argo's keys\n## 1. Check\n## 1. Check", 'docs/cli.md')).toMatchObject({
    title: 'The headway command',
    anchors: ['the-headway-command', 'argos-keys', '1-check', '1-check-1'],
  });
});

test.each(['../package', 'a/b', 'cli.md', '%2e', 'a'.repeat(300)])('%s names no file', (name) => {
  expect(fileOfPage(name)).toBeUndefined();
});
