import { Mailbox } from '@/controller/base/mailbox';
import type { RunMessage } from '@/lib/live/run-changes';
import { authorise } from '../authorise';
import { parseRequest } from '../request';
import { RUN_KEY_SCHEMA } from '../visible-run';
import { type FeedRequest, type Update } from './feed';
import { FollowedRun } from './followed-run';
import { RunJournal } from './run-journal';

const ABSENT: Update<RunMessage> = { message: { type: 'absent' }, cursor: 'absent' };

export async function* runFeed(request: FeedRequest): AsyncGenerator<Update<RunMessage>> {
  const { context, signal } = request;
  const { uid, ...key } = parseRequest(RUN_KEY_SCHEMA, request.params);
  await authorise(context, { verb: 'get', resource: 'workflows', ...key });
  const followed = FollowedRun.of(context, key);
  const notifications = new Mailbox<true>(signal);
  const notify = (): void => notifications.put('', true);
  notifications.closeWith(followed.addReader(notify));
  notify();

  let { cursor } = request;
  let pastJournal: RunJournal | undefined;
  for await (const _ of notifications) {
    const current = await followed.current();
    const isOther = uid !== undefined && current?.uid !== uid;
    // A run whose name another has taken is in the history, where it no longer changes.
    const past = isOther ? await context.allRuns.get({ ...key, uid }) : undefined;
    pastJournal = past && (pastJournal ?? new RunJournal(past, undefined));
    const journal = isOther ? pastJournal : current;
    const update = journal ? journal.since(cursor) : ABSENT;
    if (!update || update.cursor === cursor) continue;
    cursor = update.cursor;
    yield update;
  }
}
