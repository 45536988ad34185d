import clsx from 'clsx';
import { Eye, EyeOff } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { concernPath, type Episode, KIND_LABELS, KIND_STATUS, resourceOf } from '@/lib/attention/concern';
import { RelativeTime } from '../live/time';
import { useBlockedReason } from '../shell/rights';
import { api } from '../ui/api';
import { Button } from '../ui/button';
import { Link } from '../ui/navigation';
import { StatusGlyph, statusColor } from '../ui/status';
import { type GuardedMutation, useAction } from '../ui/use-action';
import { RemedyButton } from './remedy-button';

export function useMarkSeen(): GuardedMutation<{ ids: readonly string[]; seen: boolean }, unknown> {
  return useAction((body) => api('/api/headway/attention/seen', { body }), { failure: 'That could not be noted' });
}

export const EpisodeCard = memo(function EpisodeCard({
  episode,
  isGone,
}: {
  episode: Episode;
  isGone: boolean;
}): ReactNode {
  const { id, kind, namespace, name, step, sinceMs, cause, evidence, wayOut, seenBy } = episode;
  const status = KIND_STATUS[kind];
  const mark = useMarkSeen();
  const blockedReason = useBlockedReason({ verb: 'update', resource: resourceOf(episode), namespace });
  return (
    <li aria-label={`${KIND_LABELS[kind]}: ${name}`} className="flex gap-x-4 gap-y-2 px-4 py-3 max-md:flex-col">
      <div className={clsx('min-w-0 flex-1 space-y-1 wrap-anywhere', isGone && 'text-muted line-through')}>
        <p className="flex flex-wrap items-center gap-x-2 pl-6">
          <StatusGlyph status={status} decorative className="-ml-6" />
          <span className={clsx('font-medium', statusColor(status))}>{KIND_LABELS[kind]}</span>
          <Link href={concernPath(episode)} className="hover:underline">
            <span className="text-muted">{namespace}/</span>
            <span className="font-medium">{name}</span>
            {step && step !== name && ` › ${step}`}
          </Link>
          <RelativeTime ms={sinceMs} className="text-muted" />
        </p>
        <div className="space-y-1 pl-6">
          <p className="line-clamp-4">{cause}</p>
          {evidence.length > 0 && (
            <ul className="space-y-0.5 border-l-2 pl-3">
              {evidence.map(({ text }, index) => (
                <li key={index}>{text}</li>
              ))}
            </ul>
          )}
          <p className="text-muted">{wayOut}</p>
        </div>
      </div>
      <div className="flex h-7 shrink-0 items-center justify-end gap-2 md:w-64">
        {isGone ? (
          <span className="text-muted">Cleared</span>
        ) : (
          <>
            <RemedyButton episode={episode} />
            <Button
              variant="ghost"
              icon={seenBy ? EyeOff : Eye}
              tooltip={seenBy ? `Seen by ${seenBy}` : 'Takes it out of the count, for everybody'}
              disabledReason={blockedReason}
              busy={mark.isPending}
              onClick={() => mark.start({ ids: [id], seen: !seenBy })}
            >
              {seenBy ? 'Mark unseen' : 'Mark seen'}
            </Button>
          </>
        )}
      </div>
    </li>
  );
});
