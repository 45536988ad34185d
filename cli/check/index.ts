import { connect } from '@/controller/adapters/kubernetes/client';
import { ARGO_CONFIG_MAP } from '@/controller/start/argo-config';
import { plural } from '@/lib/format/quantities';
import { checkConfig } from './config';
import { checkController, findController, settingOf } from './controller';
import { Findings } from './finding';
import { checkObjects } from './objects';
import { checkInstaller, checkServer, checkSteps } from './rights';

interface CheckFlags {
  readonly namespace: string;
  readonly config?: string;
  readonly serviceAccount?: string;
  readonly output: 'text' | 'json';
}

export async function checkCommand({ namespace, config: file, serviceAccount, output }: CheckFlags): Promise<void> {
  const [client, findings] = [await connect(), new Findings()];
  try {
    const controller = await findController(client, namespace, findings);
    const name = (controller && settingOf(controller, 'configmap')) ?? ARGO_CONFIG_MAP;
    const config = await checkConfig(client, file ?? { namespace, name }, findings);
    const scope = controller ? checkController(controller, namespace, config, findings) : config.namespace;
    const objects = await checkObjects(client, scope, config, findings);
    await checkSteps(client, objects, config, findings);
    await checkInstaller(client, namespace, findings);
    if (serviceAccount) await checkServer(client, { namespace, name: serviceAccount }, scope, findings);
    print(findings, objects.length, output);
  } finally {
    client.close();
  }
}

function print({ all }: Findings, objects: number, output: CheckFlags['output']): void {
  const errors = all.filter(({ severity }) => severity === 'error').length;
  if (errors > 0) process.exitCode = 1;
  if (output === 'json') return console.log(JSON.stringify({ objects, findings: all }, null, 2));
  for (const { severity, subject, message } of all) console.log(`${subject}: ${severity}: ${message}`);
  const found = `${plural(errors, 'error')}, ${plural(all.length - errors, 'warning')}`;
  console.log(
    `Checked the config, the rights and ${plural(objects, 'object')}: ${all.length > 0 ? found : 'no faults'}.`,
  );
}
