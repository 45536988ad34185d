import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

/** No serious or critical finding, in either theme. */
export async function expectAccessible(page: Page): Promise<void> {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const scan = new AxeBuilder({ page }).setLegacyMode();
    // Only contrast differs between the themes.
    const { violations } = await (colorScheme === 'dark' ? scan.withRules('color-contrast') : scan).analyze();
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    expect(findings, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
}
