// dependency-cruiser would do this, but it cannot read TSX with TypeScript 7.
import { readdirSync, readFileSync } from 'node:fs';
import { checkLayers } from './layers/check';
import { LAYERS } from './layers/layers';

const files = (LAYERS['.'] ?? [])
  .flat()
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`))
  .filter((file) => /(?<!\.test|\.spec)\.tsx?$/.test(file));
const faults = checkLayers(new Map(files.map((file) => [file, readFileSync(file, 'utf8')])));
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
