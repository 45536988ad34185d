import { collectionRoutes } from '@/app/_server/object-routes';

export const { GET } = collectionRoutes('WorkflowEventBinding');
