import type { Locator, Page } from '@playwright/test';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { ObjectKey } from '@/lib/model/objects';
import type { Template } from '@/lib/model/template';

export class RunPage {
  readonly status: Locator;
  readonly explanation: Locator;
  readonly graph: Locator;
  readonly panel: Locator;
  readonly log: Locator;
  readonly dialog: Locator;

  constructor(readonly page: Page) {
    this.status = page.getByRole('status', { name: 'Status' });
    this.explanation = page.getByRole('region', { name: 'Explanation' });
    this.graph = page.getByRole('region', { name: 'Graph' });
    this.panel = page.getByRole('complementary');
    this.log = page.getByRole('log');
    this.dialog = page.getByRole('dialog');
  }

  async open({ metadata }: { metadata: ObjectKey }, query = ''): Promise<void> {
    await this.page.goto(`/workflows/${metadata.namespace}/${metadata.name}?${query}`);
    await this.status.waitFor();
  }

  card(label: string): Locator {
    return this.graph.getByRole('group', { name: label, exact: true });
  }

  row(label: string): Locator {
    return this.page.getByRole('row').filter({ has: this.page.getByText(label, { exact: true }) });
  }

  async select(label: string): Promise<void> {
    await this.card(label).getByRole('button', { name: label, exact: true }).click();
  }

  async showTab(name: string): Promise<void> {
    await this.panel.getByRole('tab', { name }).click();
  }

  /** Opens an action's dialog. */
  async ask(action: string): Promise<void> {
    await this.page.getByRole('button', { name: 'All actions' }).click();
    await this.page.getByRole('menuitem', { name: new RegExp(`^${action}`) }).click();
  }

  async confirm(action: string): Promise<void> {
    await this.dialog.getByRole('button', { name: action, exact: true }).click();
  }
}

/** A workflow whose entrypoint is the first template, with a generated name. */
export function runOf(prefix: string, templates: readonly Template[], spec: WorkflowSpec = {}): object {
  return { metadata: { generateName: `${prefix}-` }, spec: { entrypoint: templates[0]?.name, templates, ...spec } };
}
