import { collectionRoutes } from '@/app/_server/object-routes';

export const { GET, POST, PUT } = collectionRoutes('ClusterWorkflowTemplate');
