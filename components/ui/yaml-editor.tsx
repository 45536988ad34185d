'use client';
import clsx from 'clsx';
import { type ReactNode, type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef, useState } from 'react';
import type { DraftFault } from '@/lib/api/draft';
import type { CodeView } from './code-view';
import { ErrorState } from './states';

interface YamlEditorProps {
  label: string;
  value: string;
  /** Without it the text is read-only. */
  onChange?: (text: string) => void;
  marks?: readonly DraftFault[];
  placeholder?: string;
  ref?: Ref<CodeView | undefined>;
  className?: string;
}

/** CodeMirror is loaded when the first editor is shown, so other pages do not pay for it. */
export function YamlEditor({ label, value, onChange, marks, placeholder, ref, className }: YamlEditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<CodeView>();
  const [error, setError] = useState<unknown>();
  const editable = onChange !== undefined;
  const currentText = useEffectEvent(() => value);
  const report = useEffectEvent((text: string) => text !== value && onChange?.(text));

  useEffect(() => {
    let made: CodeView | undefined;
    let wanted = true;
    import('./code-view').then(({ CodeView }) => {
      if (!wanted || !host.current) return;
      made = new CodeView(host.current, currentText(), {
        label,
        placeholder,
        onChange: editable ? (text) => report(text) : undefined,
      });
      setView(made);
    }, setError);
    return () => {
      wanted = false;
      made?.destroy();
    };
  }, [label, placeholder, editable]);
  useEffect(() => view?.setText(value), [view, value]);
  useEffect(() => view?.setMarks(marks ?? []), [view, marks]);
  useImperativeHandle(ref, () => view, [view]);

  if (error)
    return (
      <ErrorState title="The editor could not be loaded" error={error} className="m-4">
        Reload the page.
      </ErrorState>
    );
  return <div ref={host} className={clsx('min-h-0 overflow-hidden bg-surface', className)} />;
}
