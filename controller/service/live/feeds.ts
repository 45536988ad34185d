import type { TopicMessage, TopicName } from '@/lib/live/topics';
import type { Feed } from './feed';
import { locksFeed } from './locks-feed';
import { runFeed } from './run-feed';
import { runsFeed } from './runs-feed';

export const FEEDS: { readonly [Name in TopicName]: Feed<TopicMessage<Name>> } = {
  run: runFeed,
  runs: runsFeed,
  locks: locksFeed,
};
