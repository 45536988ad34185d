import { expect, test } from '@/testing/browser/fixtures';
import { APPROVAL, workflow } from '@/testing/browser/manifests';

const secret = (name) => `apiVersion: v1\nkind: Secret\nmetadata: {name: ${name}}\nstringData: {password: hunter2}\n`;
const stored = (page) =>
  page.evaluate(() =>
    JSON.stringify(Object.assign({}, localStorage, sessionStorage, { 'headway-session-key:': undefined })),
  );

test('a draft that holds a Secret is never stored, and is still submitted', async ({
  page,
  api,
  unique,
  submitPage,
}) => {
  const run = JSON.stringify(workflow(unique, APPROVAL));
  await submitPage.open(api.namespace);
  for (const text of [
    secret(unique),
    `${secret(unique)}  half: [typed`,
    JSON.stringify({ kind: 'List', items: [{ kind: 'Secret', data: { password: 'hunter2' } }] }),
    `${run}\n---\n${secret(unique)}`,
  ]) {
    await submitPage.paste(run);
    await expect.poll(() => stored(page)).toContain(unique);
    await submitPage.paste(text);
    await expect(submitPage.editor).toContainText('hunter2');
    expect(await stored(page)).toBe('{}');
  }
  await expect(page.getByText('This text holds a Secret')).toBeVisible();
  await submitPage.submitButton.click();
  expect(await submitPage.arrival()).toBe(unique);
  await page.goBack();
  await expect(submitPage.editor).not.toContainText('hunter2');
});

test('a draft is removed once it is submitted', async ({ page, api, unique, submitPage }) => {
  await submitPage.open(api.namespace);
  await submitPage.paste(JSON.stringify(workflow(unique, APPROVAL)));
  await expect.poll(() => stored(page)).toContain(unique);
  await submitPage.submitButton.click();
  await submitPage.arrival();
  expect(await stored(page)).toBe('{}');
});

test('stored Secrets are removed when any page opens, and other drafts stay', async ({ page }) => {
  await page.goto('/locks');
  await page.evaluate((text) => {
    localStorage.setItem('headway:draft:run', JSON.stringify(text));
    localStorage.setItem('headway:edit:some-uid', JSON.stringify({ from: '', text }));
    localStorage.setItem('headway:draft:template', '"kind: WorkflowTemplate"');
  }, secret('old'));
  await page.reload();
  await expect.poll(() => stored(page).then((all) => Object.keys(JSON.parse(all)))).toEqual(['headway:draft:template']);
});

test('signing out removes the drafts', async ({ page, ownServer, submitPage }) => {
  const server = await ownServer();
  await page.goto(`${server.api.url}/submit`);
  await submitPage.paste('kind: Workflow');
  await expect.poll(() => stored(page)).toContain('Workflow');
  await page.getByRole('button', { name: 'Preferences' }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await expect(submitPage.editor).toBeHidden();
  expect(await stored(page)).toBe('{}');
});
