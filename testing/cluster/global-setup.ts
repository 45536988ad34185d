import { headwayImage, runsPods } from './pod-setup';

/** With an empty Go cache the image takes minutes to build, which no test's time limit should have to allow for. */
export default async function buildImage(): Promise<void> {
  if (runsPods) await headwayImage('steps');
}
