/** The places in the manual that the dashboard links to. `npm run docs -- --check` finds one that has moved. */
export const HELP_TOPICS = {
  tutorial: { target: 'tutorial', label: 'Take the ten-minute tutorial' },
  templates: { target: 'concepts#workflows-and-templates', label: 'About templates' },
  schedules: { target: 'cron', label: 'About schedules' },
  backfills: { target: 'cron#backfilling-a-range', label: 'About backfills' },
  attention: { target: 'attention', label: 'What needs attention' },
  alerts: { target: 'alerts', label: 'How to get alerts' },
  locks: { target: 'waiting#locks-and-slots', label: 'About locks' },
  waits: { target: 'waiting#what-each-wait-means', label: 'What this wait means' },
  server: { target: 'waiting#the-server', label: 'What to check on the server' },
  continuing: { target: 'continuing', label: 'How to continue a failed run' },
  manifests: { target: 'compatibility#lint', label: 'What makes a manifest valid' },
  search: { target: 'dashboard#finding-runs', label: 'How to search' },
  retention: { target: 'storage#retention', label: 'When runs are deleted' },
  logs: { target: 'storage#logs', label: 'Where logs are kept' },
  artifacts: { target: 'artifacts#repositories', label: 'Where artifacts are kept' },
  runtimes: { target: 'runtimes#choosing', label: 'About runtimes' },
  flyte: { target: 'flyte', label: 'About Flyte TaskActions' },
  rights: { target: 'security#kubernetes-tokens', label: 'Which rights this needs' },
  limits: { target: 'limits', label: 'About limits' },
} as const;

export type HelpTopic = keyof typeof HELP_TOPICS;
