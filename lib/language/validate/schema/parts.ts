// Pieces of a manifest that stand alone in the controller's config.
import { workflowSpec } from './kinds';
import { CONTAINER_FIELDS, objectMeta } from './kubernetes';
import { object } from './terms';
import { artifactRepository } from './values';

export const PARTS = {
  workflowDefaults: object({ metadata: objectMeta, spec: workflowSpec }),
  artifactRepository,
  container: object(CONTAINER_FIELDS),
} as const;
