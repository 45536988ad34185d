// The `ssh` that git runs.
import { readFile, writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import type { StringMap } from '@/lib/model/objects';

/** The host keys that the public forges publish. */
const FORGES = [
  'bitbucket.org ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIazEu89wgQZ4bqs3d63QSMzYVa0MuJ2e2gKTKqu+UUO',
  'github.com,[ssh.github.com]:443 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl',
  'gitlab.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf',
  'ssh.dev.azure.com,vs-ssh.visualstudio.com ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQC7Hr1oTWqNqOlzGJOfGJ4NakVyIzf1rXYd4d7wo6jBlkLvCA4odBlL0mDUyZ0/QUfTTqeu+tm22gOsv+VrVTMk6vwRU75gY/y9ut5Mb3bR5BV58dKXyq9A9UeB5Cakehn5Zgm6x1mKoVyf+FFn26iYqXJRgzIZZcZ5V6hrE0Qg39kZm4az48o0AUbf6Sp4SLdvnuMa2sVNwHBboS7EJkm57XQPVU3/QpyNLHbWDdzwtrlS+ez30S3AdYhLKEOxAG8weOnyrtLJAUen9mTkol8oII1edf7mWWbWVf0nBmly21+nZcmCTISQBtdcyPaEno7fFQMDD26/s0lfKob4Kw8H',
];

/** OpenSSH refuses a uid that has no account, as one that a platform assigns has not. nss_wrapper lends it one. */
async function accountVariables(home: string): Promise<StringMap> {
  try {
    userInfo();
    return {};
  } catch {
    const [passwd, group] = [join(home, 'passwd'), join(home, 'group')];
    await writeFile(passwd, `headway:x:${process.getuid?.()}:${process.getgid?.()}::${home}:/bin/sh\n`);
    await writeFile(group, `headway:x:${process.getgid?.()}:\n`);
    return { LD_PRELOAD: 'libnss_wrapper.so', NSS_WRAPPER_PASSWD: passwd, NSS_WRAPPER_GROUP: group };
  }
}

/** It trusts the forges, the system's list, and the files that SSH_KNOWN_HOSTS names. Its own files go into `home`. */
export async function sshVariables(home: string, privateKey: string, checksHost: boolean): Promise<StringMap> {
  const files = process.env.SSH_KNOWN_HOSTS?.split(delimiter).filter(Boolean) ?? [];
  const hosts = [...FORGES, ...(await Promise.all(files.map((file) => readFile(file, 'utf8'))))];
  await writeFile(join(home, 'known_hosts'), checksHost ? `${hosts.join('\n')}\n` : '');
  await writeFile(join(home, 'key'), privateKey && `${privateKey}\n`, { mode: 0o600 });
  const options = ['BatchMode=yes', 'IdentitiesOnly=yes', `StrictHostKeyChecking=${checksHost ? 'yes' : 'no'}`];
  const flags = options.map((option) => `-o ${option}`).join(' ');
  return {
    GIT_SSH_COMMAND: `ssh -F /dev/null ${flags} -o "UserKnownHostsFile=\\"$HOME/known_hosts\\"" -i "$HOME/key"`,
    ...(await accountVariables(home)),
  };
}
