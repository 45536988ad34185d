// The verbs behind Argo's REST API.
export * from './actions';
export * from './archive';
export * from './artifacts';
export * from './info';
export * from './kube-events';
export * from './limits';
export * from './logs';
export * from './objects';
export * from './submit';
export * from './watch';
export * from './webhooks';
export * from './workflows';
