import type { TopicMessage, TopicName } from '@/lib/live/topics';
import { attentionCountFeed, attentionFeed, notificationsFeed } from './attention-feeds';
import { cronsFeed, namesFeed, templatesFeed } from './catalog-feeds';
import { runCountsFeed, runFacetFeed } from './count-feeds';
import { cronFeed, templateFeed } from './entry-feeds';
import type { Feed } from './feed';
import { flyteRunFeed, flyteRunsFeed } from './flyte-feeds';
import { locksFeed } from './locks-feed';
import { logFeed, mergedLogFeed } from './log-feeds';
import { runFeed } from './run-feed';
import { runsFeed } from './runs-feed';
import { stepGridFeed } from './step-grid-feed';
import { trendsFeed } from './trends-feed';

export const FEEDS: { readonly [Name in TopicName]: Feed<TopicMessage<Name>> } = {
  run: runFeed,
  log: logFeed,
  mergedLog: mergedLogFeed,
  runs: runsFeed,
  runCounts: runCountsFeed,
  runFacet: runFacetFeed,
  templates: templatesFeed,
  names: namesFeed,
  template: templateFeed,
  stepGrid: stepGridFeed,
  crons: cronsFeed,
  cron: cronFeed,
  locks: locksFeed,
  trends: trendsFeed,
  attention: attentionFeed,
  attentionCount: attentionCountFeed,
  notifications: notificationsFeed,
  flyteRuns: flyteRunsFeed,
  flyteRun: flyteRunFeed,
};
