// The program that joins a pod for artifacts, and for resource, data and plugin templates. It loads only what its job needs.
import { writeFile } from 'node:fs/promises';
import { messageOf } from '@/lib/model/json';
import { MESSAGE_PATH } from '../layout';
import { EXIT_TERMINATED, EXIT_TROUBLE, fromVariables } from '../shim-protocol';
import { type HelperJob, JOB_VARIABLE } from './job';

async function carryOut(job: HelperJob, answerPath = ''): Promise<void> {
  if (job.verb === 'resource') {
    const [{ runResourceJob }, { inClusterClient }] = await Promise.all([
      import('./resource/cluster'),
      import('./in-cluster'),
    ]);
    return runResourceJob(inClusterClient(), job);
  }
  if (job.verb === 'data') return (await import('./data')).runDataJob(job);
  if (job.verb === 'plugin') return (await import('./plugin')).runPluginJob(job);
  if (job.verb === 'makeTokens') return (await import('./tokens')).makeTokens(job.files);
  const { accessWith, deleteAll, loadAll, saveAll } = await import('./artifacts');
  const access = accessWith(job.secrets);
  if (job.verb === 'delete') return deleteAll(job.items, job.runUid, access);
  if (job.verb === 'load') return loadAll(job.items, access);
  return writeFile(answerPath, JSON.stringify(await saveAll(job.items, access)));
}

// As a container's first process, it would otherwise ignore the signal.
process.on('SIGTERM', () => process.exit(EXIT_TERMINATED));

try {
  await carryOut(fromVariables(JOB_VARIABLE, process.env) as HelperJob, process.argv[2]);
  process.exit(0);
} catch (error) {
  console.error(messageOf(error));
  await writeFile(MESSAGE_PATH, messageOf(error));
  process.exit(EXIT_TROUBLE);
}
