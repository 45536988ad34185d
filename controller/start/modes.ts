import { HeadwayError } from '@/lib/model/errors';
import type { Backend, Setup } from './backend';

/** Each mode loads only its own code. */
export async function openBackend(setup: Setup): Promise<Backend> {
  if (setup.mode === 'local') return (await import('./local')).openLocal(setup);
  throw new HeadwayError('Unsupported', `this build has no ${setup.mode} mode`);
}
