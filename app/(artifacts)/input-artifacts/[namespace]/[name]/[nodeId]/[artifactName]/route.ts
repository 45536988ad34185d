import { plainArtifactRoute } from '@/app/_server/artifact-route';

export const GET = plainArtifactRoute('inputs');
