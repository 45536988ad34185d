import type { Applied } from '@/controller/api/service/apply';
import { readInput } from './input';
import { askServer } from './remote';

interface ApplyFlags {
  readonly filename: readonly string[];
  readonly namespace: string;
  readonly server: string;
  readonly dryRun?: boolean;
  readonly output: 'text' | 'json';
}

export async function applyCommand({ filename, namespace, server, dryRun = false, output }: ApplyFlags): Promise<void> {
  const inputs = await Promise.all(filename.map(readInput));
  const results: Applied[] = [];
  for (const { name, bytes } of inputs) {
    const query = new URLSearchParams({ file: name, namespace, dryRun: String(dryRun) });
    const applied = await askServer<Applied>(server, `/api/headway/apply?${query.toString()}`, {
      method: 'POST',
      body: bytes,
    });
    results.push(applied);
    if (output === 'json') continue;
    for (const warning of applied.warnings) console.error(warning);
    for (const object of applied.objects) {
      console.log(`${object.kind.toLowerCase()}/${object.name} ${object.outcome}${dryRun ? ' (dry run)' : ''}`);
    }
  }
  const all = { objects: results.flatMap((each) => each.objects), warnings: results.flatMap((each) => each.warnings) };
  if (output === 'json') console.log(JSON.stringify(all, null, 2));
}
