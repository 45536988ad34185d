import { Readable } from 'node:stream';
import type { Remote } from '@/controller/ports/artifact-store';

export async function open({ data }: { data: string }): Promise<Remote> {
  const bytes = Buffer.from(data);
  return { get: async () => ({ kind: 'file', stream: Readable.from([bytes]), size: bytes.length }) };
}
