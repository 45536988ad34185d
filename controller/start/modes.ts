import type { Backend, Setup } from './backend';

/** Each mode loads only its own code. */
export async function openBackend(setup: Setup): Promise<Backend> {
  if (setup.mode === 'local') return (await import('./local')).openLocal(setup);
  if (setup.mode === 'attach') return (await import('./attach')).openAttach(setup);
  return (await import('./cluster')).openCluster(setup);
}
