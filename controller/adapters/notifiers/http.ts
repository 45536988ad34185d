import { type Notice, noticeText } from '@/lib/attention/notice';
import { HeadwayError } from '@/lib/model/errors';
import { isSuccess, send } from '../outbound/request';
import { undelivered } from './faults';

/** These are about the message. Any other answer may change when the receiver is mended. */
const REFUSALS = [400, 413, 422];
/** Slack splits a text of more than 4,000 characters into several messages. */
const MAX_SLACK_LENGTH = 3500;

async function post(url: string, payload: object, signal: AbortSignal): Promise<void> {
  const bytes = Buffer.from(JSON.stringify(payload));
  const headers = [{ name: 'content-type', value: 'application/json' }];
  // A redirect would turn the POST into a GET, which succeeds and delivers nothing.
  const request = {
    url,
    method: 'POST',
    headers,
    body: { size: bytes.length, open: () => bytes },
    keepsRedirects: true,
    signal,
  };
  // The address is the operator's, not a manifest's.
  const response = await send(request, { allowPrivateNetworks: true }).catch((error) => {
    throw undelivered(error, signal);
  });
  response.body.destroy();
  const { statusCode } = response;
  if (!isSuccess(response))
    throw new HeadwayError(
      REFUSALS.includes(statusCode) ? 'Invalid' : 'Unavailable',
      `it answered with status ${statusCode}`,
    );
}

export const sendToWebhook: (url: string, notice: Notice, signal: AbortSignal) => Promise<void> = post;

/** With its markup off, only these three characters still mean something to Slack. */
export function sendToSlack(url: string, notice: Notice, signal: AbortSignal): Promise<void> {
  const { title, message } = notice;
  const short = { ...notice, message: message.slice(0, MAX_SLACK_LENGTH) };
  const text = `${title}\n${noticeText(short)}`
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
  return post(url, { text, mrkdwn: false, unfurl_links: false, unfurl_media: false }, signal);
}
