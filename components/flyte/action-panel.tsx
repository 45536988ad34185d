'use client';
import { type ReactNode, useState } from 'react';
import { type ActionView, reasonView } from '@/lib/flyte/runs';
import { RelativeTime } from '../live/time';
import { StepLog } from '../logs/step-log';
import { useSettings } from '../shell/settings';
import { Badge } from '../ui/badge';
import { Select } from '../ui/inputs';
import { StatusBadge, StatusGlyph } from '../ui/status';
import { AbortButton, SignalForm } from './action-controls';

export function ActionPanel({ action, below }: { action: ActionView; below: readonly ActionView[] }): ReactNode {
  const { title, type, status, label, message, question, signal, endedMs, tries } = action;
  const mayAct = useSettings().mode !== 'attach';
  return (
    <section
      aria-label={title}
      className="flex min-h-0 min-w-0 flex-1 flex-col overflow-y-auto bg-surface max-md:border-t md:border-l"
    >
      <div className="space-y-3 p-4">
        <div className="flex flex-wrap items-center gap-2">
          <h2 className="font-semibold wrap-anywhere">{title}</h2>
          <StatusBadge status={status} label={label} />
          <span className="mr-auto">{type && <Badge>{type}</Badge>}</span>
          {mayAct && endedMs === undefined && <AbortButton action={action} below={below} />}
        </div>
        <p className="wrap-anywhere">{message}</p>
        {signal !== undefined && (
          <p className="wrap-anywhere">
            <span className="text-muted">Value:</span>{' '}
            <code className="font-mono text-code whitespace-pre-wrap">{signal}</code>
          </p>
        )}
        {question && mayAct && <SignalForm action={action} question={question} />}
        <PhaseHistory {...action} />
      </div>
      {tries.length > 0 && <ActionLog {...action} />}
    </section>
  );
}

function PhaseHistory({ history }: ActionView): ReactNode {
  return (
    <details>
      <summary className="w-fit cursor-pointer rounded-sm text-muted">History</summary>
      <ol className="mt-1">
        {history.map(({ phase, occurredAt, message }, index) => (
          <li key={index} className="flex h-7 items-center gap-2">
            <StatusGlyph status={reasonView(phase)[0]} decorative still />
            <span className="shrink-0">{reasonView(phase)[1]}</span>
            <span title={message} className="flex-1 truncate text-muted">
              {message}
            </span>
            <RelativeTime ms={Date.parse(occurredAt)} className="text-muted" />
          </li>
        ))}
      </ol>
    </details>
  );
}

function ActionLog({ namespace, name, tries }: ActionView): ReactNode {
  const [chosen, setChosen] = useState<{ epoch?: number; container?: string; line?: number }>({});
  const { epoch = tries.length - 1, container, line } = chosen;
  return (
    <div className="flex min-h-64 flex-1 flex-col border-t">
      {tries.length > 1 && (
        <Select
          aria-label="Whose log to show"
          value={epoch}
          onChange={({ target }) => setChosen({ epoch: Number(target.value) })}
          className="mx-4 my-2 w-32"
        >
          {tries.map((each) => (
            <option key={each.epoch} value={each.epoch}>
              Try {each.epoch + 1} of {tries.length}
            </option>
          ))}
        </Select>
      )}
      <StepLog
        key={`${epoch} ${container}`}
        address={{ kind: 'TaskAction', namespace, name, ...tries[epoch], container }}
        line={line}
        onLine={(picked) => setChosen({ ...chosen, line: picked })}
        onContainer={(picked) => setChosen({ epoch, container: picked })}
      />
    </div>
  );
}
