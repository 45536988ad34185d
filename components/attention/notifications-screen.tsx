'use client';
import clsx from 'clsx';
import { BellOff, Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { KIND_LABELS } from '@/lib/attention/concern';
import type { Delivery, ReceiverView } from '@/lib/attention/notice';
import { formatCount, plural } from '@/lib/format/quantities';
import type { StatusView } from '@/lib/views/status';
import { RelativeTime } from '../live/time';
import { useLiveValue } from '../live/use-topic';
import { useBlockedReason } from '../shell/rights';
import { api } from '../ui/api';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { PageHeader } from '../ui/page-header';
import { Section } from '../ui/section';
import { EmptyState, ErrorState, Skeleton } from '../ui/states';
import { StatusGlyph, statusColor } from '../ui/status';
import { useAction } from '../ui/use-action';

const EXAMPLE = `notifications:
  - name: on-call
    events: [failed, stuck, approval]
    webhook: { url: "https://example.com/hook" }`;

export function NotificationsScreen(): ReactNode {
  const { value, fault } = useLiveValue('notifications', {});
  return (
    <>
      <PageHeader crumbs={[{ label: 'Attention', href: '/attention' }]} title="Notifications" />
      <div className="flex flex-1 flex-col overflow-y-auto">
        {value?.receivers.length === 0 ? (
          <EmptyState icon={BellOff} title="Nobody is notified" help="alerts">
            To be told by webhook, Slack or email, name a receiver in the server’s config file.
            <pre className="mt-3 rounded-md bg-sunken p-3 text-left font-mono text-code whitespace-pre-wrap text-text">
              {EXAMPLE}
            </pre>
          </EmptyState>
        ) : (
          <div className="mx-auto w-full max-w-5xl space-y-6 p-4 md:py-6">
            {fault && <ErrorState title="The notifications could not be listed" error={fault} />}
            {!value && !fault && <Skeleton className="h-32" />}
            {value && (
              <>
                <Section title="Receivers">
                  <ul className="divide-y">
                    {value.receivers.map((receiver) => (
                      <Receiver key={receiver.name} receiver={receiver} />
                    ))}
                  </ul>
                </Section>
                <Section title="Deliveries" aside="The latest, newest first">
                  {value.deliveries.length === 0 && (
                    <p className="p-8 text-center text-muted">Nothing has been sent yet.</p>
                  )}
                  <ol className="divide-y">
                    {value.deliveries.map((delivery) => (
                      <DeliveryRow key={delivery.id} delivery={delivery} />
                    ))}
                  </ol>
                </Section>
              </>
            )}
          </div>
        )}
      </div>
    </>
  );
}

function Receiver({ receiver: { name, type, events, match, pending } }: { receiver: ReceiverView }): ReactNode {
  const trial = useAction(() => api(`/api/headway/notifications/${name}/trial`, { body: {} }), {
    failure: 'The trial message could not be sent',
  });
  return (
    <li aria-label={name} className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5">
      <span className="font-medium">{name}</span>
      <Badge>{type}</Badge>
      <span className="min-w-40 flex-1 text-muted wrap-anywhere">
        {events.map((kind) => KIND_LABELS[kind]).join(', ')}
        {match && <code className="ml-2 font-mono text-code text-text">{match}</code>}
      </span>
      {pending > 0 && <span className="text-waiting">{formatCount(pending)} waiting</span>}
      <Button icon={Send} busy={trial.isPending} disabledReason={useBlockedReason()} onClick={() => trial.start()}>
        Send a trial message
      </Button>
    </li>
  );
}

function stateOf({ state, error }: Delivery): StatusView {
  if (state === 'pending') return { status: 'waiting', label: error ? 'Will try again' : 'Queued' };
  return state === 'sent' ? { status: 'succeeded', label: 'Sent' } : { status: 'failed', label: 'Given up' };
}

function DeliveryRow({ delivery }: { delivery: Delivery }): ReactNode {
  const { receiver, notice, createdMs, messageId, attempts, error } = delivery;
  const { status, label } = stateOf(delivery);
  return (
    <li className="grid gap-x-4 gap-y-0.5 px-4 py-2 max-md:grid-cols-[1fr_auto] md:grid-cols-[8rem_9rem_1fr_auto]">
      <span
        className={clsx('flex h-5 items-center gap-2', status === 'succeeded' ? 'text-muted' : statusColor(status))}
      >
        <StatusGlyph status={status} decorative />
        {label}
      </span>
      <span className="truncate text-muted">{receiver}</span>
      <div className="min-w-0 wrap-anywhere">
        {notice.title} {messageId && messageId !== notice.id && <Badge>in a digest</Badge>}
        {error && (
          <p className="text-failed">
            After {plural(attempts, 'attempt')}: {error}
          </p>
        )}
      </div>
      <RelativeTime ms={createdMs} className="text-right text-muted" />
    </li>
  );
}
