import * as z from 'zod';
import { type AttentionList, isAbout } from '@/lib/attention/concern';
import type { NotificationsView } from '@/lib/attention/notice';
import { listAttention, visibleEpisodes } from '../attention';
import { listNotifications } from '../notifications';
import { parseRequest } from '../request';
import { valueFeed } from './value-feed';

const PARAMS = z.object({ about: z.object({ namespace: z.string(), name: z.string(), uid: z.string() }).optional() });

export const attentionFeed = valueFeed<AttentionList>(async ({ context, params }, { changed, closeWith }) => {
  const { about } = parseRequest(PARAMS, params);
  closeWith(context.attention.watch(changed));
  return () => listAttention(context, (episode) => !about || isAbout(episode, about));
});

export const attentionCountFeed = valueFeed<number>(async ({ context }, { changed, closeWith }) => {
  closeWith(context.attention.watch(changed));
  return async () => (await visibleEpisodes(context)).filter(({ seenBy }) => seenBy === undefined).length;
});

export const notificationsFeed = valueFeed<NotificationsView>(async ({ context }, { changed, closeWith }) => {
  await listNotifications(context);
  closeWith(context.attention.watch(changed));
  return () => listNotifications(context);
});
