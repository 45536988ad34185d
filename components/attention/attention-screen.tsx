'use client';
import { BellRing, CircleCheck, Eye } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type AttentionList, compareConcerns, type Episode } from '@/lib/attention/concern';
import { formatCount } from '@/lib/format/quantities';
import { useLiveValue } from '../live/use-topic';
import { useReadOnlyReason } from '../shell/rights';
import { Button, ButtonLink } from '../ui/button';
import { PageHeader } from '../ui/page-header';
import { Section } from '../ui/section';
import { EmptyState, ErrorState, Skeleton } from '../ui/states';
import { EpisodeCard, useMarkSeen } from './episode-card';

export function AttentionScreen(): ReactNode {
  const { value, fault } = useLiveValue('attention', {});
  // While the pointer is on a list, no card moves: a click must hit the one that was seen.
  const [held, setHeld] = useState<AttentionList>();
  const shown = Object.values((held ?? value)?.episodes ?? {}).sort(compareConcerns);
  const [unseen, seen] = [shown.filter(({ seenBy }) => !seenBy), shown.filter(({ seenBy }) => seenBy)];
  const mark = useMarkSeen();
  const readOnly = useReadOnlyReason();
  const list = (episodes: readonly Episode[]): ReactNode => (
    <ul className="divide-y">
      {episodes.map((episode) => (
        <EpisodeCard
          key={episode.id}
          episode={value?.episodes[episode.id] ?? episode}
          isGone={!value?.episodes[episode.id]}
        />
      ))}
    </ul>
  );
  return (
    <>
      <PageHeader
        title="Attention"
        actions={
          <>
            {unseen.length > 1 && (
              <Button
                icon={Eye}
                disabledReason={readOnly}
                busy={mark.isPending}
                onClick={() => mark.start({ ids: unseen.map(({ id }) => id), seen: true })}
              >
                Mark {formatCount(unseen.length)} seen
              </Button>
            )}
            <ButtonLink href="/attention/notifications" icon={BellRing}>
              Notifications
            </ButtonLink>
          </>
        }
      />
      <div className="flex flex-1 flex-col overflow-y-auto">
        {value && shown.length === 0 ? (
          <EmptyState
            icon={CircleCheck}
            title="Nothing needs you"
            help="attention"
            actions={<ButtonLink href="/workflows">Show the runs</ButtonLink>}
          >
            Runs that fail, stall, get stuck or wait for an approval appear here, and so do schedules that miss a slot.
          </EmptyState>
        ) : (
          <div className="mx-auto w-full max-w-5xl p-4 md:py-6">
            {fault && <ErrorState title="What needs attention could not be listed" error={fault} className="mb-4" />}
            {!value && !fault && <Skeleton className="h-32" />}
            <div
              className="space-y-6"
              onPointerMove={({ pointerType }) => pointerType === 'mouse' && setHeld(held ?? value)}
              onPointerLeave={() => setHeld(undefined)}
            >
              {unseen.length > 0 && <Section title="Needs a person">{list(unseen)}</Section>}
              {seen.length > 0 && (
                <Section title="Seen" aside="They stay here until they clear">
                  {list(seen)}
                </Section>
              )}
            </div>
            {value && value.more > 0 && (
              <p className="p-4 text-center text-muted">and {formatCount(value.more)} less pressing</p>
            )}
          </div>
        )}
      </div>
    </>
  );
}
