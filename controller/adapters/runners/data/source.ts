import type { Artifact, ArtifactRepository } from '@/lib/model/artifact';
import { isKeyOnly, locatedAt, storeOf } from '@/lib/model/artifact-location';
import type { DataTemplate, Template } from '@/lib/model/template';
import { withWholeLocation } from '../../artifacts/locations';

/**
 * The template's `data`, with the whole location of its source. As in Argo, a source that names a bucket and no
 * endpoint lists that bucket, at the repository's endpoint and with the repository's keys.
 */
export function locatedData({ data, archiveLocation }: Template, repository: ArtifactRepository): DataTemplate {
  const written: Artifact = { name: 'source', ...data?.source.artifactPaths };
  const archive = storeOf(archiveLocation);
  const home = archiveLocation && archive?.fields.bucket && !isKeyOnly(archive) ? archiveLocation : repository;
  const whole = withWholeLocation(written, home);
  const [own, store] = [storeOf(written), storeOf(whole)];
  const field = own?.fields.bucket?.at(-1) ?? '';
  const bucket = store?.name === own?.name && own?.settings[field];
  const artifactPaths =
    store && bucket
      ? locatedAt(whole, { ...store, settings: { ...store.settings, [field]: bucket } }, store.address)
      : whole;
  return { ...data, source: { artifactPaths } };
}
