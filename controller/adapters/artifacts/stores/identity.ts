import type { ArtifactAccess } from '@/controller/ports/artifact-store';
import { HeadwayError } from '@/lib/model/errors';

/** `field` is the one that asks for it. */
export function requireOwnIdentity(field: string, location: object, access: ArtifactAccess): void {
  if (access.mayUseOwnIdentity(location)) return;
  throw new HeadwayError(
    'Forbidden',
    `${field} would use the server's own identity, which only the configured artifactRepository may`,
  );
}
