import { inSlices } from '@/controller/base/slices';
import { getOrInsert } from '@/lib/base/maps';
import type { Work } from '@/lib/base/work';

export type Chunks = readonly Uint8Array[];

/** From plain data to JSON, or to one type of protobuf message. */
export type Encoder = (data: unknown) => Work<Chunks>;

/** Data that may be large. It is made when it is first sent, and once for all who get it in the same encoding. */
export class LazyReply {
  private readonly encodings = new Map<Encoder, Promise<Chunks>>();

  constructor(private readonly make: () => Work<unknown>) {}

  encoded(encoder: Encoder): Promise<Chunks> {
    return getOrInsert(this.encodings, encoder, () => inSlices(this.encoding(encoder)));
  }

  private *encoding(encoder: Encoder): Work<Chunks> {
    return yield* encoder(yield* this.make());
  }
}

export function encodeReply(reply: unknown, encoder: Encoder): Promise<Chunks> {
  return reply instanceof LazyReply ? reply.encoded(encoder) : inSlices(encoder(reply));
}
