import { Download, File } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Artifact } from '@/lib/model/artifact';
import type { RunNode } from '@/lib/model/node';
import { serverUrl } from '../../ui/api';
import { IconButton } from '../../ui/button';
import { useRunPage } from '../run-context';

interface ArtifactRowProps {
  node: RunNode;
  side: 'inputs' | 'outputs';
  artifact: Artifact;
}

export function ArtifactRow({ node, side, artifact }: ArtifactRowProps): ReactNode {
  const { namespace, name } = useRunPage().key;
  const path = `/artifact-files/${namespace}/workflows/${name}/${node.id}/${side}/${artifact.name}`;
  return (
    <div className="card flex items-center gap-2 py-1 pr-1 pl-2.5">
      <File aria-hidden className="size-3.5 shrink-0 text-muted" />
      <span className="min-w-0 flex-1 truncate font-medium">{artifact.name}</span>
      <IconButton
        icon={Download}
        label={`Download ${artifact.name}`}
        onClick={() => location.assign(serverUrl(path))}
      />
    </div>
  );
}
