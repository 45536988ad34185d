import type { ObjectKey } from '../model/objects';
import type { RunMessage } from './run-changes';

/** What a browser can follow. Each topic has a feed of the same name in controller/service/live. */
export interface Topics {
  run: { params: ObjectKey; message: RunMessage };
}

export type TopicName = keyof Topics;
export type TopicParams<Name extends TopicName> = Topics[Name]['params'];
export type TopicMessage<Name extends TopicName> = Topics[Name]['message'];
