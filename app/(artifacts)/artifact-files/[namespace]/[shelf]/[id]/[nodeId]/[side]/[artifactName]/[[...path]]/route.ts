import { type ArtifactParams, artifactRoute } from '@/app/_server/artifact-route';
import { HeadwayError } from '@/lib/model/errors';

type Params = ArtifactParams & { namespace: string; shelf: string; id: string; side: string; path?: string[] };

export const GET = artifactRoute<Params>(({ namespace, shelf, id, side, path, ...artifact }) => {
  if (side !== 'inputs' && side !== 'outputs')
    throw new HeadwayError('Invalid', `"${side}" is neither inputs nor outputs`);
  if (shelf !== 'workflows' && shelf !== 'archived-workflows') {
    throw new HeadwayError('Invalid', `"${shelf}" is neither workflows nor archived-workflows`);
  }
  return {
    ...artifact,
    side,
    run: shelf === 'workflows' ? { namespace, name: id } : { uid: id },
    path: path?.join('/'),
  };
});
