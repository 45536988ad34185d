import type { Locator, Page } from '@playwright/test';

export class RunsPage {
  readonly search: Locator;
  readonly rows: Locator;
  readonly selectionBar: Locator;

  constructor(readonly page: Page) {
    this.search = page.getByRole('combobox', { name: 'Search runs' });
    this.rows = page
      .getByRole('table', { name: 'Runs' })
      .getByRole('row')
      .filter({ has: page.getByRole('link') });
    this.selectionBar = page.getByRole('region', { name: 'Selected runs' });
  }

  /** `origin` is that of a server other than the shared one. */
  async open(query: string, origin = ''): Promise<void> {
    await this.page.goto(`${origin}/workflows?${new URLSearchParams({ q: query }).toString()}`);
    await this.page.locator('[data-connection=live]').waitFor({ state: 'attached' });
  }

  row(name: string): Locator {
    return this.rows.filter({ has: this.page.getByRole('link', { name, exact: true }) });
  }
}
