import { Mailbox } from '@/controller/base/mailbox';
import type { RunMessage } from '@/lib/live/run-changes';
import { authorise } from '../authorise';
import { parseRequest } from '../request';
import { KEY_SCHEMA } from '../visible-run';
import { type FeedRequest, type Update } from './feed';
import { FollowedRun } from './followed-run';

const ABSENT: Update<RunMessage> = { message: { type: 'absent' }, cursor: 'absent' };

export async function* runFeed(request: FeedRequest): AsyncGenerator<Update<RunMessage>> {
  const { context, caller, signal } = request;
  const key = parseRequest(KEY_SCHEMA, request.params);
  await authorise(context, caller, { verb: 'get', resource: 'workflows', ...key });
  const followed = FollowedRun.of(context, key);
  const notifications = new Mailbox<true>(signal);
  const notify = (): void => notifications.put('', true);
  notifications.closeWith(followed.addReader(notify));
  notify();

  let { cursor } = request;
  for await (const _ of notifications) {
    const journal = await followed.current();
    const update = journal ? journal.since(cursor) : ABSENT;
    if (!update || update.cursor === cursor) continue;
    cursor = update.cursor;
    yield update;
  }
}
