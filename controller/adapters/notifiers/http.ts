import { RetryLater } from '@/controller/ports/notifier';
import { type Notice, noticeText } from '@/lib/attention/notice';
import { HeadwayError } from '@/lib/model/errors';
import { clipMiddle } from '@/lib/views/names';
import { isSuccess, type OutboundResponse, readText, send } from '../outbound/request';
import { retryAfterMs } from '../outbound/retry-after';
import { undelivered } from './faults';

/** These are about the message. Any other answer may change when the receiver is mended. */
const REFUSALS = [400, 413, 422];
/** Slack splits a longer text into several messages. */
const MAX_SLACK_LENGTH = 4000;
/** Such as `channel_is_archived`. Any other body may quote the address. */
const SLACK_ERROR = /^[a-z]+(_[a-z]+)+$/;
const MAX_SLACK_ERROR_BYTES = 64;

function post(url: string, payload: object, signal: AbortSignal): Promise<OutboundResponse> {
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
  return send(request, { allowPrivateNetworks: true }).catch((error) => {
    throw undelivered(error, signal);
  });
}

function faultOf(response: OutboundResponse, reason?: string): HeadwayError {
  const message = `it answered with status ${response.statusCode}${reason ? ` (${reason})` : ''}`;
  if (REFUSALS.includes(response.statusCode)) return new HeadwayError('Invalid', message);
  // A date is read by the receiver's own clock.
  const waitMs = retryAfterMs(response.headers['retry-after'], Date.parse(String(response.headers.date)));
  return waitMs > 0 ? new RetryLater(message, waitMs) : new HeadwayError('Unavailable', message);
}

export async function sendToWebhook(url: string, notice: Notice, signal: AbortSignal): Promise<void> {
  const response = await post(url, notice, signal);
  response.body.destroy();
  if (!isSuccess(response)) throw faultOf(response);
}

/** With its markup off, only these three characters still mean something to Slack. */
function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** The middle gives way, so that the title, the log's last lines and the link stay. */
function slackText(notice: Notice): string {
  const whole = `${notice.title}\n${noticeText({ ...notice, url: '' })}`;
  for (let most = MAX_SLACK_LENGTH; ; most = Math.floor(most * 0.9)) {
    const text = escapeForSlack(`${clipMiddle(whole, most)}\n\n${notice.url}`);
    if (text.length <= MAX_SLACK_LENGTH || most < notice.title.length) return text;
  }
}

export async function sendToSlack(url: string, notice: Notice, signal: AbortSignal): Promise<void> {
  const payload = { text: slackText(notice), mrkdwn: false, unfurl_links: false, unfurl_media: false };
  const response = await post(url, payload, signal);
  const answer = await readText(response, MAX_SLACK_ERROR_BYTES).catch(() => undefined);
  if (!isSuccess(response)) throw faultOf(response, answer?.match(SLACK_ERROR)?.[0]);
}
