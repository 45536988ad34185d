// A run that no limit refuses, and that a server with a small heap does not survive.
import type { Client, ServedWorkflow } from './client';
import { manifest, specOf, waiting } from './manifests';
import type { TestServer } from './server';

export const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=96' };

const LONG_TEXT = '{{=sprig.repeat(7000000, "ж")}}';

/** Its first pass needs more than the heap. A run that filled it with stored nodes might not be read again. */
const KILLER = specOf({
  name: 'main',
  inputs: { parameters: ['a', 'b'].map((name) => ({ name, value: LONG_TEXT })) },
  container: { image: 'busybox', command: ['true'], args: [LONG_TEXT, LONG_TEXT] },
});

/** Starts the server again after each of two deaths. Gives how that run ends, and one that was open all along. */
export async function setAsideAfterTwoCrashes(
  server: TestServer,
  api: Client,
): Promise<Record<'killer' | 'bystander', ServedWorkflow['status']>> {
  await api.submit(waiting('bystander'));
  await api.waitFor('bystander', ({ status }) => status?.nodes);
  // The server may die before it has answered.
  await api.submit(manifest('Workflow', { name: 'killer' }, KILLER)).catch(() => undefined);
  for (let deaths = 0; deaths < 2; deaths += 1) {
    const { stderr } = await server.program.exit;
    if (!stderr.includes('heap out of memory')) throw new Error(`the server ended otherwise: ${stderr}`);
    // It may die again before it says that it listens.
    await server.restart().catch(() => undefined);
  }
  const killer = (await api.waitFor('killer')).status;
  await api.act('bystander', 'resume');
  return { killer, bystander: (await api.waitFor('bystander')).status };
}
