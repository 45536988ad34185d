import { itemRoutes } from '@/app/_server/object-routes';

export const { GET, PUT, DELETE, POST } = itemRoutes('ClusterWorkflowTemplate');
