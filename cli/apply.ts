import type { Applied } from '@/controller/api/service/apply';
import { SKIPPED } from '@/lib/language/validate/foreign';
import { readInputs } from './input';
import { diffLines } from './plan';
import { askServer, type ServerFlags } from './remote';
import { painter } from './terminal';

interface ApplyFlags extends ServerFlags {
  readonly filename: readonly string[];
  readonly namespace: string;
  readonly dryRun?: boolean;
  readonly output: 'text' | 'json';
}

export async function applyCommand(flags: ApplyFlags): Promise<void> {
  const { filename, namespace, dryRun = false, output } = flags;
  const form = new FormData();
  for (const { name, bytes } of await readInputs(filename)) form.append('file', new Blob([bytes]), name);
  // Sent in one piece: a server that refuses the token closes the connection on a body that is still coming.
  const encoded = new Response(form);
  const request = { method: 'POST', body: await encoded.arrayBuffer(), headers: encoded.headers };
  const query = new URLSearchParams({ namespace, dryRun: String(dryRun) });
  const applied = await askServer<Applied>(flags, `/api/headway/apply?${query.toString()}`, request);
  if (output === 'json') return console.log(JSON.stringify(applied, null, 2));
  // `readInputs` has named those that are skipped.
  for (const warning of applied.warnings) if (!warning.endsWith(SKIPPED)) console.error(warning);
  for (const { kind, name, outcome, change } of applied.objects) {
    const title = `${kind.toLowerCase()}/${name}`;
    console.log(`${title} ${outcome}${dryRun ? ' (dry run)' : ''}`);
    if (change) console.log(diffLines({ name: title, ...change }, painter(process.stdout)).join('\n'));
  }
}
