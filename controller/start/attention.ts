import { quietMsOf } from '@/controller/config/quiet';
import type { ReceiverLocks } from '@/controller/ports/notifier';
import type { MonitorParts } from '@/controller/reconcilers/attention/parts';
import type { LoopOptions } from '../loop/loop';
import type { Setup } from './backend';
import type { Records } from './records';
import type { StartLoop } from './side-loops';

/** Without a server nobody could be told, so nothing is loaded. */
export function attentionLoops(
  { mode, config, baseUrl }: Setup,
  ports: Pick<MonitorParts, 'store' | 'insight' | 'logs'>,
  { allRuns, attention, namespace }: Records,
  options: LoopOptions,
  locks?: ReceiverLocks,
): [string, StartLoop][] {
  if (baseUrl === undefined) return [];
  const { notifications: receivers = [] } = config;
  const parts = {
    ...ports,
    allRuns,
    attention,
    receivers,
    baseUrl,
    quietMs: quietMsOf(config),
    isAttached: mode === 'attach',
  };
  return [
    [
      'attention',
      async () => (await import('@/controller/reconcilers/attention/runs')).startRunMonitor(parts, options),
    ],
    [
      'attention-schedules',
      async () => (await import('@/controller/reconcilers/attention/schedules')).startScheduleMonitor(parts, options),
    ],
    [
      'notifications',
      async () => {
        const { notifierOf } = await import('@/controller/adapters/notifiers');
        const { startSender } = await import('@/controller/reconcilers/notifications/sender');
        const notifiers = new Map(
          receivers.map((each) => [each.name, notifierOf(each, ports.store.objects, namespace)]),
        );
        return startSender({ ...parts, notifiers, locks }, options);
      },
    ],
  ];
}
