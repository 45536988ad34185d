'use client';
import { FileUp } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { decode } from '@/lib/language/yaml/encoding';
import { messageOf } from '@/lib/model/json';
import { Button } from '../ui/button';
import { toast } from '../ui/toast';

const MAX_FILE_MIB = 4;

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_FILE_MIB * 1024 * 1024) throw new Error(`${file.name} is larger than ${MAX_FILE_MIB} MiB.`);
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  if (typeof text !== 'string') throw new Error(`${file.name} is not UTF-8 or UTF-16 text: see line ${text.line}.`);
  return text;
}

/** A button that opens files, which may also be dropped anywhere on the page. Several become one text. */
export function FileOpener({ onText }: { onText: (text: string) => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [dragging, setDragging] = useState(false);

  function open(files: FileList | null | undefined): void {
    if (!files?.length) return;
    Promise.all([...files].map(textOf)).then(
      (texts) => onText(texts.join('\n---\n')),
      (error: unknown) => toast('The file could not be opened', { description: messageOf(error), failed: true }),
    );
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setDragging(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
    if (event.type === 'drop') open(event.dataTransfer.files);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return (
    <>
      <Button variant="ghost" icon={FileUp} onClick={() => input.current?.click()}>
        Open a file
      </Button>
      <input
        ref={input}
        hidden
        multiple
        type="file"
        accept=".yaml,.yml,.json"
        onChange={({ target }) => {
          open(target.files);
          target.value = '';
        }}
      />
      {dragging && (
        <div className="pointer-events-none fixed inset-2 z-50 grid place-items-center rounded-lg border-2 border-dashed border-accent bg-surface/90 text-lg font-medium">
          Drop a manifest to open it
        </div>
      )}
    </>
  );
}
