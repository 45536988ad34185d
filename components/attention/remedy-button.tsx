import { type ReactNode, useState } from 'react';
import { concernPath, type Episode } from '@/lib/attention/concern';
import { useBlockedReason } from '../shell/rights';
import { useSettings } from '../shell/settings';
import { Button, ButtonLink } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { useNavigate } from '../ui/navigation';
import { toast } from '../ui/toast';
import { useAction } from '../ui/use-action';
import { type RemedyView, remedyView } from './remedies';

export function RemedyButton({ episode }: { episode: Episode }): ReactNode {
  const view = remedyView(episode.remedy, useSettings().mode === 'attach');
  if (view) return <ActionButton episode={episode} view={view} />;
  if (episode.remedy.action === 'locks') return <ButtonLink href="/locks">Show the locks</ButtonLink>;
  const label = episode.kind === 'approval' ? 'Review' : episode.kind === 'slow' ? 'Read the log' : 'Open';
  return <ButtonLink href={concernPath(episode)}>{label}</ButtonLink>;
}

function ActionButton({ episode, view }: { episode: Episode; view: RemedyView }): ReactNode {
  const { label, icon, verb, warning, carryOut } = view;
  const [isAsking, setAsking] = useState(false);
  const navigate = useNavigate();
  const blockedReason = useBlockedReason({ verb, resource: 'workflows', namespace: episode.namespace });
  const action = useAction(() => carryOut(episode), {
    failure: `${label} did not work`,
    onSuccess(reason) {
      if (!reason) return;
      toast(reason);
      navigate(concernPath(episode));
    },
  });
  const confirm = (): void => {
    setAsking(false);
    action.start();
  };
  return (
    <>
      <Button
        icon={icon}
        busy={action.isPending}
        disabledReason={blockedReason}
        onClick={warning ? () => setAsking(true) : confirm}
      >
        {label}
      </Button>
      <Dialog
        open={isAsking}
        title={`${label}: ${episode.name}${episode.remedy.action === 'restart' && episode.step ? ` › ${episode.step}` : ''}?`}
        description={warning}
        onClose={() => setAsking(false)}
        onSubmit={confirm}
        footer={
          <>
            <Button onClick={() => setAsking(false)}>Cancel</Button>
            <Button type="submit" variant="danger">
              {label}
            </Button>
          </>
        }
      />
    </>
  );
}
