// The program of the thread that answers one `jqFilter` or `jsonPath`.
import { serveThread } from '@/controller/base/thread';
import { parseJson } from '@/lib/model/json-text';
import { answerQuery, type Query } from '../../resource/query';

const MAX_ANSWER_BYTES = 1024 * 1024;

export interface QueryJob {
  readonly query: Query;
  readonly json: string;
}

serveThread(async ({ query, json }: QueryJob) => {
  const answer = await answerQuery(query, parseJson(json));
  if (Buffer.byteLength(answer) > MAX_ANSWER_BYTES) throw new Error('it is larger than the limit of 1 MiB');
  return answer;
});
