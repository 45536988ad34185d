import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runApiPath } from '@/lib/format/paths';
import { formatBytes } from '@/lib/format/quantities';
import type { Artifact } from '@/lib/model/artifact';
import type { RunNode } from '@/lib/model/node';
import type { ArtifactPreview, FileView } from '@/lib/views/artifact-preview';
import { api, fileUrl } from '../../ui/api';
import { DownloadLink } from '../../ui/download-link';
import { Select } from '../../ui/inputs';
import { ErrorState, Skeleton } from '../../ui/states';
import { useRunPage } from '../store/run-store';
import { CodeBlock } from './parts';

interface ArtifactProps {
  node: RunNode;
  side: 'inputs' | 'outputs';
  artifact: Artifact;
}

export function ArtifactRow(props: ArtifactProps): ReactNode {
  const { node, side, artifact } = props;
  const { key } = useRunPage();
  const [open, setOpen] = useState(false);
  const path = `/artifact-files/${key.namespace}/workflows/${key.name}/${node.id}/${side}/${encodeURIComponent(artifact.name)}`;
  return (
    <div className="card">
      <div className="flex h-8 items-center gap-2 pr-1">
        <button
          type="button"
          aria-expanded={open}
          disabled={artifact.deleted}
          onClick={() => setOpen(!open)}
          className="flex h-full min-w-0 flex-1 items-center gap-1.5 rounded-md pl-2 text-left"
        >
          <ChevronRight
            aria-hidden
            className={clsx('size-3.5 shrink-0 text-muted transition-transform', open && 'rotate-90')}
          />
          <span className="truncate font-medium">{artifact.name}</span>
          <span className="flex-1 truncate text-right text-xs text-muted">
            {artifact.deleted ? 'deleted' : artifact.path}
          </span>
        </button>
        {!artifact.deleted && (
          <DownloadLink
            href={fileUrl(path, { uid: key.uid, epoch: node.epoch, archive: true })}
            label={`Download ${artifact.name}`}
          />
        )}
      </div>
      {open && (
        <div className="space-y-2 border-t p-2">
          <Preview {...props} />
        </div>
      )}
    </div>
  );
}

function Preview({ path, ...props }: ArtifactProps & { path?: string }): ReactNode {
  const { key, run } = useRunPage();
  const [chosen, choose] = useState(0);
  const query = {
    nodeId: props.node.id,
    epoch: props.node.epoch,
    side: props.side,
    artifact: props.artifact.name,
    path,
  };
  const { data, error } = useQuery({
    queryKey: ['artifact', run.metadata.uid, query],
    queryFn: ({ signal }) => api<ArtifactPreview>(runApiPath(key, 'artifact-preview'), { query, signal }),
    gcTime: 0,
  });
  if (error) return <ErrorState title="Could not read the artifact" help="artifacts" error={error} />;
  if (!data) return <Skeleton className="h-16" />;
  const file = data.files[chosen];
  if (!file) return <p className="text-muted">It holds no file.</p>;
  const isCut = data.cut || (file.view && 'cut' in file.view && file.view.cut);
  const notes = [file.name, file.size !== undefined && formatBytes(file.size), isCut && 'only the start is shown'];
  return (
    <>
      {data.files.length > 1 && (
        <Select aria-label="File" value={chosen} onChange={({ target }) => choose(Number(target.value))}>
          {data.files.map(({ name }, index) => (
            <option key={index} value={index}>
              {name}
            </option>
          ))}
        </Select>
      )}
      {file.view ? (
        <FileContentView name={file.name} view={file.view} />
      ) : (
        <Preview key={file.name} {...props} path={file.name} />
      )}
      {file.view && <p className="text-xs text-muted wrap-anywhere">{notes.filter(Boolean).join(' · ')}</p>}
    </>
  );
}

/** Nothing in an artifact runs: an image is inert, SVG too, and a page gets no scripts and no origin. */
function FileContentView({ name, view }: { name: string; view: FileView }): ReactNode {
  switch (view.kind) {
    case 'text':
      return <CodeBlock text={view.text} />;
    case 'html':
      return (
        <iframe
          title={name}
          sandbox=""
          srcDoc={view.text}
          className="h-80 w-full rounded-md border bg-[white] scheme-light"
        />
      );
    case 'image':
      return <img alt={name} src={view.dataUrl} className="mx-auto max-h-96 rounded-md bg-[white]" />;
    case 'opaque':
      return <p className="text-muted">This file cannot be shown here.</p>;
  }
}
