// Whether one large run, or many readers, hold up the rest. `--nodes` sets the size, and `--only` picks groups.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { parseArgs } from 'node:util';
import { MAX_NODES } from '@/controller/engine/limits';
import { keptResultTrials, largeRunTrials } from './fairness/large-runs';
import { Rig } from './fairness/rig';
import { watcherTrials } from './fairness/watchers';

const { values } = parseArgs({ options: { nodes: { type: 'string' }, only: { type: 'string' } } });
const nodes = Number(values.nodes ?? MAX_NODES);

const target = createServer((request, response) => request.url !== '/silent' && response.end('ok'));
await once(target.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${(target.address() as AddressInfo).port}`;

/** Each gets a server of its own. It gives a table, or leaves its trials in the rig's. */
const GROUPS: Record<string, (rig: Rig) => Promise<unknown>> = {
  watchers: (rig) => watcherTrials(rig, url),
  open: (rig) => largeRunTrials(rig, nodes, `${url}/silent`),
  kept: (rig) => keptResultTrials(rig, nodes),
};

for (const [name, group] of Object.entries(GROUPS)) {
  if (values.only && !values.only.split(',').includes(name)) continue;
  const rig = await Rig.start({ config: { outbound: { allowPrivateNetworks: true } } });
  try {
    console.table((await group(rig)) ?? rig.rows);
  } finally {
    await rig.server.halt('SIGKILL');
    await rig.server.stop();
  }
}
target.close().closeAllConnections();
