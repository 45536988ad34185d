import { expect, test } from 'vitest';
import { trialNotice } from '@/lib/attention/notice';
import { startHook } from '@/testing/product/receivers';
import { serve } from '@/testing/server';
import { notifierOf } from '.';
import { sendToSlack, sendToWebhook } from './http';

const NOTICE = trialNotice('trial-1', 'ada', 'https://headway.example', 0);
const signal = () => new AbortController().signal;

async function faultOf(send, status, headers, body = '') {
  const url = await serve((_, response) => response.writeHead(status, headers).end(body));
  return send(url, NOTICE, signal()).catch((error) => error);
}

test.each([
  [410, 'channel_is_archived', 'Unavailable', 'it answered with status 410 (channel_is_archived)'],
  [400, 'invalid_payload', 'Invalid', 'it answered with status 400 (invalid_payload)'],
  [404, 'Cannot POST /services/hush', 'Unavailable', 'it answered with status 404'],
])("Slack's %d with %s", async (status, body, code, message) => {
  expect(await faultOf(sendToSlack, status, {}, body)).toMatchObject({ code, message });
});

test.each([
  [429, { 'retry-after': '30' }, 30_000],
  [503, { 'retry-after': 'Wed, 01 Jan 2020 00:02:00 GMT', date: 'Wed, 01 Jan 2020 00:00:00 GMT' }, 120_000],
  [429, { 'retry-after': 'soon' }, undefined],
  [429, {}, undefined],
])('%d with %j asks for a wait of %s ms', async (status, headers, waitMs) => {
  for (const send of [sendToSlack, sendToWebhook]) {
    const fault = await faultOf(send, status, headers);
    expect([fault.code, fault.waitMs]).toEqual(['Unavailable', waitMs]);
  }
});

test.each(['a', '<', '🙂'])(
  'a long text of %s is one message in Slack, with its title, last line and link',
  async (c) => {
    const slack = await startHook();
    const lines = [...Array(9).fill(c.repeat(200)), 'the last line'];
    await sendToSlack(slack.url, { ...NOTICE, message: `.${c.repeat(5000)}`, lines }, signal());
    const [{ text }] = slack.bodies;
    expect(text.length).toBeLessThanOrEqual(4000);
    expect(text).toMatch(
      /^A trial message\n[^]{3000,}the last line\n\nhttps:\/\/headway.example\/attention\/notifications$/,
    );
    expect(text).not.toMatch(/&(?!lt;)|\p{Surrogate}/u);
  },
);

test('a Secret that holds no URL is named as the cause, and not quoted', async () => {
  const objects = { get: async () => ({ data: { url: btoa('hooks.example.com/hush') } }) };
  const notifier = notifierOf({ slack: { urlSecret: { name: 'alerts', key: 'url' } } }, objects, 'default');
  await expect(notifier.send(NOTICE, signal())).rejects.toThrow(/^its Secret does not hold an http or https URL$/);
});
