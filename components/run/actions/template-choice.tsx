import type { ReactNode } from 'react';
import type { TemplateChange } from '@/lib/model/retry';
import { Checkbox } from '../../ui/inputs';
import { TextDiff } from '../../ui/text-diff';

/** With more, each is folded. */
const OPEN_CHANGES = 2;

interface TemplateChoiceProps {
  changes: readonly TemplateChange[];
  usesCurrent: boolean;
  /** Without it there is no choice. */
  onChange?: (usesCurrent: boolean) => void;
}

export function TemplateChoice({ changes, usesCurrent, onChange }: TemplateChoiceProps): ReactNode {
  return (
    <section aria-label="Changed templates" className="space-y-2">
      <Checkbox checked={usesCurrent} disabled={!onChange} onChange={({ target }) => onChange?.(target.checked)}>
        Use the current templates
        <span className="block text-xs text-muted">
          {usesCurrent
            ? 'They have changed since this run began. Only results that still hold are kept.'
            : 'The run goes on with the templates that it began with, without these changes.'}
        </span>
      </Checkbox>
      <div className="card divide-y">
        {changes.map(({ name, before, after }) => (
          <details key={name} open={changes.length <= OPEN_CHANGES}>
            <summary className="cursor-pointer px-3 py-1.5 font-medium wrap-anywhere">{name}</summary>
            <TextDiff before={before.trimEnd() || undefined} after={after.trimEnd() || undefined} />
          </details>
        ))}
      </div>
    </section>
  );
}
