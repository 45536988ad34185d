import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { writeTree } from '@/testing/artifacts';
import { temporaryFolder } from '@/testing/folder';
import { startServer } from '@/testing/program';

const SSHD = '/usr/sbin/sshd';
const UNKNOWN_UID = 1_000_680_000;

test.runIf(existsSync(SSHD) && process.getuid() === 0)(
  'a uid with no account clones over SSH, from a host whose key is known (needs root, sshd and libnss-wrapper)',
  async () => {
    const [repo, folder] = [writeTree({ readme: 'hello' }), temporaryFolder()];
    const at = (name) => join(folder, name);
    chmodSync(folder, 0o777);
    execFileSync(
      'sh',
      ['-c', 'git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one'],
      { cwd: repo },
    );
    for (const name of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(name)]);
    mkdirSync('/run/sshd', { recursive: true });
    const options = [
      `AuthorizedKeysFile=${at('user.pub')}`,
      'StrictModes=no',
      'PidFile=none',
      'ListenAddress=127.0.0.1',
    ];
    const flags = ['-D', '-e', '-f/dev/null', `-h${at('host')}`, ...options.map((each) => `-o${each}`)];
    const { port } = await startServer(SSHD, (port) => [`-p${port}`, ...flags]);
    writeFileSync(at('known'), `[127.0.0.1]:${port} ${readFileSync(at('host.pub'), 'utf8')}`);
    await build({
      entryPoints: [join(import.meta.dirname, 'git.ts')],
      bundle: true,
      platform: 'node',
      outfile: at('git.cjs'),
    });

    const location = { repo: `ssh://root@127.0.0.1:${port}${repo}`, sshPrivateKeySecret: { name: 's', key: 'k' } };
    const script = `process.setgid(0); process.setuid(${UNKNOWN_UID});
      const access = { secret: async () => process.env.KEY, outbound: { allowPrivateNetworks: true } };
      require('./git.cjs').open(${JSON.stringify(location)}, access).then((git) => git.clone(process.argv[1]))`;
    const clone = (name, env) =>
      promisify(execFile)(process.execPath, ['-e', script, at(name)], {
        cwd: folder,
        env: { PATH: '/usr/bin:/bin', KEY: readFileSync(at('user'), 'utf8'), ...env },
      });
    await expect(clone('refused')).rejects.toThrow('Host key verification failed');
    await clone('clone', { SSH_KNOWN_HOSTS: at('known') });
    expect(readFileSync(at('clone/readme'), 'utf8')).toBe('hello');
  },
);
