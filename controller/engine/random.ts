import { sha256 } from '@noble/hashes/sha2';

/** The same seed gives the same numbers, so that a pass can be replayed. */
export function seededRandom(seed: string): () => number {
  let draws = 0;
  return () => {
    draws += 1;
    return new DataView(sha256(`${draws}/${seed}`).buffer).getUint32(0) / 2 ** 32;
  };
}
