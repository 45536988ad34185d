'use client';
import clsx from 'clsx';
import { Workflow } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { DraftFault } from '@/lib/api/draft';
import { holdsSecret } from '@/lib/views/holds-secret';
import type { CodeView } from '../ui/code-view';
import { EmptyState, ErrorState } from '../ui/states';
import { StatusGlyph } from '../ui/status';
import { YamlEditor } from '../ui/yaml-editor';
import type { DraftCheck } from './use-draft';
import { BlueprintGraph } from './workflow-preview';

interface ManifestEditorProps {
  text: string;
  onChange: (text: string) => void;
  check: DraftCheck;
  toolbar?: ReactNode;
  /** Stands under the graph. */
  children: ReactNode;
}

/** An editor with its faults, beside the graph of what is in it. */
export function ManifestEditor({
  text,
  onChange,
  check: { draft, blueprint, error },
  toolbar,
  children,
}: ManifestEditorProps): ReactNode {
  const editor = useRef<CodeView>(undefined);
  return (
    <div className="grid min-h-0 flex-1 grid-cols-1 max-md:auto-rows-max max-md:overflow-y-auto md:grid-cols-[minmax(0,5fr)_minmax(0,6fr)] md:grid-rows-1">
      <div className="flex flex-col bg-surface max-md:h-[60dvh] max-md:border-b md:border-r">
        {toolbar && <div className="flex h-10 shrink-0 items-center gap-1 border-b px-2">{toolbar}</div>}
        <YamlEditor
          ref={editor}
          label="Manifest"
          placeholder="Paste Argo YAML here, or drop a file."
          value={text}
          onChange={onChange}
          marks={draft?.faults}
          className="flex-1"
        />
        {holdsSecret(text) && (
          <p className="border-t px-4 py-2 text-xs text-muted">
            This text holds a Secret, so the browser does not store it. A reload discards it.
          </p>
        )}
        {error && <ErrorState title="The manifest could not be checked" error={error} className="m-3" />}
        {draft && <Faults faults={draft.faults} onChoose={(fault) => editor.current?.goTo(fault)} />}
      </div>
      <div className="flex min-h-0 flex-col">
        <section aria-label="Preview" className="flex min-h-56 flex-1 max-md:h-56 max-md:flex-none">
          {blueprint ? (
            <BlueprintGraph blueprint={blueprint} />
          ) : (
            <EmptyState icon={Workflow} title="Nothing to draw yet" help="tutorial">
              {draft?.faults.length
                ? 'The graph appears once the manifest has no errors.'
                : 'The graph follows the manifest as you type.'}
            </EmptyState>
          )}
        </section>
        {children}
      </div>
    </div>
  );
}

function Faults({
  faults,
  onChoose,
}: {
  faults: readonly DraftFault[];
  onChoose: (fault: DraftFault) => void;
}): ReactNode {
  return (
    <section aria-label="Problems" aria-live="polite" className="max-h-[35%] shrink-0 overflow-y-auto border-t">
      {faults.length === 0 && (
        <p className="flex h-9 items-center gap-2 px-4 text-muted">
          <StatusGlyph status="succeeded" decorative /> No problems found
        </p>
      )}
      {faults.map((fault, index) => (
        <button
          key={index}
          type="button"
          onClick={() => onChoose(fault)}
          className={clsx(
            'flex w-full gap-2 px-4 py-2 text-left -outline-offset-2 hover:bg-hover',
            fault.severity === 'error' && 'bg-failed/5',
          )}
        >
          <StatusGlyph status={fault.severity === 'error' ? 'failed' : 'error'} decorative className="mt-0.5" />
          <span className="sr-only">{fault.severity}: </span>
          {fault.line !== undefined && <span className="shrink-0 text-muted tabular-nums">Line {fault.line} </span>}
          <span className="min-w-0 whitespace-pre-wrap wrap-anywhere">
            {fault.message}
            {fault.field && <code className="block font-mono text-code text-muted">{fault.field}</code>}
          </span>
        </button>
      ))}
    </section>
  );
}
