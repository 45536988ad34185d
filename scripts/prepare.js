// npm runs this when it packs Headway or installs it from git, which need a build. It also runs it after
// `npm install` in a checkout, which does not.
import { spawnSync } from 'node:child_process';

const isPacking = ['pack', 'publish'].includes(process.env.npm_command);
const isDependency = !process.env.INIT_CWD?.startsWith(process.cwd());

if (isPacking || isDependency)
  process.exitCode = spawnSync('npm run -s build', { stdio: [0, 2, 2], shell: true }).status ?? 1;
