// A query is a program, and may never end. On a cluster it has a pod to itself; here it has a thread, and a time limit.
import { sleep, systemClock } from '@/controller/base/clock';
import { threadOf } from '@/controller/base/thread';
import { stringifyJson } from '@/lib/model/json-text';
import type { Query } from '../../resource/query';
import type { QueryJob } from './query-thread';

const TIME_LIMIT_SECONDS = 30;

const thread = threadOf<QueryJob, string>('query-thread');

export async function answerInThread(query: Query, subject: object, stepSignal: AbortSignal): Promise<string> {
  const ended = new AbortController();
  const signal = (): AbortSignal => {
    const timeOut = (): void => ended.abort(new Error(`it takes more than the limit of ${TIME_LIMIT_SECONDS} seconds`));
    sleep(systemClock, TIME_LIMIT_SECONDS * 1000, ended.signal).then(timeOut, () => {});
    return AbortSignal.any([stepSignal, ended.signal]);
  };
  try {
    return await thread({ query, json: stringifyJson(subject) }, { signal });
  } finally {
    ended.abort();
  }
}
