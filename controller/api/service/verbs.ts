// One file a topic, which exports only verbs and types. Two verbs of one name do not compile.
export * from './apply';
export * from './argo';
export * from './bulk';
export * from './cron-slots';
export * from './dashboard';
export * from './draft';
export * from './explain';
export * from './flyte/verbs';
export * from './live/follow';
export * from './logs/verbs';
export * from './metrics';
export * from './previews';
export * from './session';
