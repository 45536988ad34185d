'use client';
import { BadgeCheck, GitFork, type LucideIcon, Play, RotateCcw, Server, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Example } from '@/lib/api/settings';
import { Logo } from '../shell/logo';
import { toStartRuns, useBlockedReason } from '../shell/rights';
import { useSettings } from '../shell/settings';
import { useEditAsRun } from '../submit/drafts';
import { FileOpener } from '../submit/file-drop';
import { applyText, pathOfApplied, useExamples } from '../submit/requests';
import { RuntimeNote } from '../submit/runtime-note';
import { Button } from '../ui/button';
import { HelpLink } from '../ui/help-link';
import { Textarea } from '../ui/inputs';
import { useNavigate } from '../ui/navigation';
import { ErrorState, Skeleton } from '../ui/states';
import { useAction } from '../ui/use-action';

const ICONS: Partial<Record<string, LucideIcon>> = {
  'fan-out': GitFork,
  flaky: RotateCcw,
  daemon: Server,
  approval: BadgeCheck,
};

export function Welcome(): ReactNode {
  const { data: examples, error } = useExamples();
  const edit = useEditAsRun();
  return (
    <div className="flex flex-1 overflow-y-auto bg-canvas">
      <div className="m-auto w-full max-w-2xl space-y-5 px-4 py-8">
        <div className="space-y-1">
          <Logo size={32} />
          <h2 className="pt-3 text-lg font-semibold tracking-tight">Run your first workflow</h2>
          <p className="text-muted">
            Headway runs Argo Workflows manifests unchanged. Try an example, or bring your own.
          </p>
          <HelpLink topic="tutorial" />
        </div>
        {examples ? (
          <ul aria-label="Examples" className="card divide-y">
            {examples.map((example) => (
              <ExampleRow key={example.name} example={example} onEdit={() => edit(example.text)} />
            ))}
          </ul>
        ) : error ? (
          <ErrorState title="The examples could not be loaded" error={error} />
        ) : (
          <Skeleton className="h-76.5" />
        )}
        <Textarea
          aria-label="Paste a manifest"
          placeholder="Paste Argo YAML here, or drop a file."
          rows={3}
          className="resize-none border-dashed border-border-strong px-4 py-3 font-mono text-code"
          onChange={(event) => edit(event.target.value)}
        />
        <div className="flex flex-wrap items-center justify-between gap-2">
          <RuntimeNote />
          <FileOpener onText={edit} />
        </div>
      </div>
    </div>
  );
}

function ExampleRow({
  example: { name, title, description, text },
  onEdit,
}: {
  example: Example;
  onEdit: () => void;
}): ReactNode {
  const navigate = useNavigate();
  const { namespace } = useSettings();
  const Icon = ICONS[name] ?? Workflow;
  const run = useAction(() => applyText(text, namespace), {
    onSuccess: (applied) => navigate(pathOfApplied(applied) ?? '/workflows'),
    failure: 'The example could not be started',
  });
  return (
    <li className="flex items-center gap-3 px-4 py-3">
      <span className="grid size-8 shrink-0 place-items-center rounded-md bg-sunken text-muted max-sm:hidden">
        <Icon aria-hidden className="size-4" />
      </span>
      <div className="min-w-0 flex-1">
        <h3 className="font-medium">{title}</h3>
        <p className="text-xs text-muted">{description}</p>
      </div>
      <Button variant="ghost" aria-label={`View ${title}`} className="max-sm:hidden" onClick={onEdit}>
        View
      </Button>
      <Button
        icon={Play}
        aria-label={`Run ${title}`}
        busy={run.isPending || run.isSuccess}
        disabledReason={useBlockedReason(toStartRuns(namespace))}
        onClick={() => run.start()}
      >
        Run
      </Button>
    </li>
  );
}
