import { randomUUID } from 'node:crypto';
import { type NotificationsView, newDelivery, trialNotice } from '@/lib/attention/notice';
import { guidance } from '@/lib/language/suggest';
import { HeadwayError } from '@/lib/model/errors';
import type { Right } from '../auth/access';
import { authorise } from './authorise';
import type { Context } from './context';
import { audit } from './provenance';

const DELIVERIES_SHOWN = 100;

/** Messages may tell of any run, so this takes a right over them all. */
function overAllRuns({ config }: Context, verb: Right['verb']): Right {
  return { verb, resource: 'workflows', namespace: config.namespace ?? '' };
}

/** It shows no address, and no line of a log. */
export async function listNotifications(context: Context): Promise<NotificationsView> {
  await authorise(context, overAllRuns(context, 'list'));
  const { attention, config } = context;
  const [pending, latest] = await Promise.all([attention.countPending(), attention.latestDeliveries(DELIVERIES_SHOWN)]);
  return {
    receivers: (config.notifications ?? []).map(({ name, events, match, slack, email }) => ({
      name,
      type: slack ? 'slack' : email ? 'email' : 'webhook',
      events,
      match,
      pending: pending.get(name) ?? 0,
    })),
    deliveries: latest.map((delivery) => ({ ...delivery, notice: { ...delivery.notice, lines: undefined } })),
  };
}

/** It is stored and sent like any other, so it tries the whole way. */
export async function sendTrial(context: Context, receiver: string): Promise<{ id: string }> {
  await authorise(context, overAllRuns(context, 'update'));
  const { attention, config, clock, baseUrl = '' } = context;
  const names = (config.notifications ?? []).map(({ name }) => name);
  if (!names.includes(receiver))
    throw new HeadwayError('NotFound', `there is no receiver "${receiver}"${guidance(receiver, names)}`);
  const notice = trialNotice(`trial-${randomUUID()}`, context.caller.name, baseUrl, clock.now());
  await attention.commit({ deliveries: [newDelivery(receiver, notice, clock.now())] });
  audit(context, 'SendTrial', 'Receiver', { name: receiver });
  return { id: notice.id };
}
