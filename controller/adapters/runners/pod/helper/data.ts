import { writeFile } from 'node:fs/promises';
import { runData } from '../../data/run';
import { ANSWER } from './answer';
import { accessWith } from './artifacts';
import type { DataJob } from './job';

export async function runDataJob({ data, secrets }: DataJob): Promise<void> {
  const result = await runData(data, accessWith(secrets));
  await writeFile(ANSWER.path, JSON.stringify({ phase: 'Succeeded', outputs: { result } }));
}
