// npm runs this when it packs Headway or installs it from git, which need a build. It also runs it after
// `npm install` in a checkout, which does not.
import { spawnSync } from 'node:child_process';

const isPacking = ['pack', 'publish'].includes(process.env.npm_command);
const isDependency = !process.env.INIT_CWD?.startsWith(process.cwd());

// npm would set up the clone that it builds in globally too, on top of the folder that it is installing into.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  console.error('npm cannot install from git with --global. Run `npm pack` on the URL, and install the tarball.');
  process.exit(1);
}

if (isPacking || isDependency)
  process.exitCode = spawnSync('npm run -s build', { stdio: [0, 2, 2], shell: true }).status ?? 1;
