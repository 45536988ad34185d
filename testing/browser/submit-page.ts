import type { Locator, Page } from '@playwright/test';

export class SubmitPage {
  readonly editor: Locator;
  readonly problems: Locator;
  readonly preview: Locator;
  readonly submitButton: Locator;

  constructor(readonly page: Page) {
    this.editor = page.getByRole('textbox', { name: 'Manifest' });
    this.problems = page.getByRole('region', { name: 'Problems' });
    this.preview = page.getByRole('region', { name: 'Preview' });
    this.submitButton = page.getByRole('button', { name: 'Submit' });
  }

  async open(namespace: string): Promise<void> {
    await this.page.goto(`/submit?namespace=${namespace}`);
    await this.editor.waitFor();
  }

  async paste(text: string): Promise<void> {
    await this.editor.press('ControlOrMeta+a');
    await this.editor.evaluate((editor, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', pasted);
      editor.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
    }, text);
  }

  /** The name of the run whose page it leads to. */
  async arrival(): Promise<string> {
    await this.page.waitForURL(/\/workflows\/[^/]+\/[^/]+$/);
    return new URL(this.page.url()).pathname.split('/').at(-1) ?? '';
  }
}
