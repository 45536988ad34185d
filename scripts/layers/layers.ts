/**
 * For each folder, its subfolders in layers. A subfolder imports only from the layers before its own, so those that
 * share a layer do not import each other. Elsewhere, any order will do that has no cycle.
 */
export const LAYERS: Readonly<Record<string, readonly (readonly string[])[]>> = {
  '.': [['lib'], ['controller', 'components'], ['app', 'cli'], ['scripts'], ['testing'], ['e2e'], ['bench']],
  controller: [
    ['base'],
    ['config'],
    ['ports'],
    ['engine', 'loop'],
    ['adapters', 'reconcilers'],
    ['api'],
    ['workflow-tests'],
    ['start'],
  ],
  'controller/adapters': [
    ['outbound'],
    ['kubernetes', 'cloud', 'sql', 'executor'],
    ['database'],
    ['argo-database', 'locks'],
    ['history', 'artifacts', 'data-folder', 'notifiers'],
    ['store'],
    ['runners'],
  ],
  'controller/api': [['auth'], ['service'], ['routes'], ['http'], ['grpc']],
  'components/run': [['store'], ['parts'], ['graph', 'tree', 'timeline', 'panel', 'actions', 'explanation']],
  'controller/workflow-tests': [['play'], ['expect', 'failures']],
  'controller/reconcilers': [
    ['workflow', 'cron', 'backfill', 'flyte', 'retention', 'metrics', 'attention', 'notifications'],
  ],
};
