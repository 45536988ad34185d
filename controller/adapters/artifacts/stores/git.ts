// Git runs outside any sandbox, so it gets none of the user's settings, keys or files: only what the manifest names.

import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { GitLocation } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import type { StringMap } from '@/lib/model/objects';
import { type ArtifactAccess, IDLE_MS, type Remote } from '../../../ports/artifact-store';
import { errorCodeOf } from '../../executor/files';
import { proxyVariable } from '../../outbound/proxy';
import { redactUrl } from '../../outbound/url';
import { sshVariables } from './ssh';

const ANSWER_FROM_ENVIRONMENT =
  '!f() { printf "username=%s\\npassword=%s\\n" "$HEADWAY_GIT_USER" "$HEADWAY_GIT_PASSWORD"; }; f';

function settingsAsVariables(settings: StringMap): StringMap {
  const entries = Object.entries(settings);
  const numbered = entries.flatMap(([key, value], i) => [
    [`GIT_CONFIG_KEY_${i}`, key],
    [`GIT_CONFIG_VALUE_${i}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(entries.length), ...Object.fromEntries(numbered) };
}

async function loginOf(
  { repo, usernameSecret, passwordSecret }: GitLocation,
  access: ArtifactAccess,
): Promise<StringMap> {
  if (!(usernameSecret || passwordSecret) || !URL.canParse(repo)) return {};
  return {
    // For this host only, not for whatever hosts its submodules name.
    ...settingsAsVariables({ [`credential.${new URL(repo).origin}.helper`]: ANSWER_FROM_ENVIRONMENT }),
    HEADWAY_GIT_USER: usernameSecret ? (await access.secret(usernameSecret)).trim() : 'git',
    HEADWAY_GIT_PASSWORD: passwordSecret ? (await access.secret(passwordSecret)).trim() : '',
  };
}

async function environmentOf(location: GitLocation, home: string, access: ArtifactAccess): Promise<StringMap> {
  const key = location.sshPrivateKeySecret ? (await access.secret(location.sshPrivateKeySecret)).trim() : '';
  const proxies = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].map((name) => [name.toLowerCase(), proxyVariable(name)]);
  return {
    PATH: process.env.PATH ?? '',
    HOME: home,
    ...Object.fromEntries(proxies),
    ...(await sshVariables(home, key, !location.insecureIgnoreHostKey)),
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_HTTP_LOW_SPEED_LIMIT: '1',
    GIT_HTTP_LOW_SPEED_TIME: String(IDLE_MS / 1000),
    ...(location.insecureSkipTLS && { GIT_SSL_NO_VERIFY: '1' }),
    ...(await loginOf(location, access)),
  };
}

export async function open(location: GitLocation, access: ArtifactAccess): Promise<Remote> {
  return { clone: (destination) => cloneGit(location, destination, access) };
}

/** The clone holds none of the credentials. */
async function cloneGit(location: GitLocation, destination: string, access: ArtifactAccess): Promise<void> {
  const { repo, revision, branch, singleBranch, depth, fetch = [], disableSubmodules } = location;
  if (!access.outbound.allowPrivateNetworks)
    throw new HeadwayError(
      'Forbidden',
      'git artifacts need outbound.allowPrivateNetworks, because the connections of git cannot be checked',
    );
  if (revision?.startsWith('-')) throw new HeadwayError('Invalid', `"${revision}" is not a git revision`);
  await mkdir(destination);
  const home = await mkdtemp(join(tmpdir(), 'headway-git-'));
  try {
    const env = (await environmentOf(location, home, access)) as NodeJS.ProcessEnv;
    const git = async (...args: string[]): Promise<string> => {
      const { stdout } = await promisify(execFile)('git', args, { cwd: destination, env, signal: access.signal });
      return stdout.trim();
    };
    const shallow = depth ? [`--depth=${depth}`] : [];
    const branches = [
      singleBranch ? '--single-branch' : '--no-single-branch',
      ...(branch ? [`--branch=${branch}`] : []),
    ];
    await git('clone', '--quiet', ...shallow, ...branches, '--', repo, '.');
    if (fetch.length > 0) await git('fetch', '--quiet', '--update-head-ok', ...shallow, '--', 'origin', ...fetch);
    if (revision) {
      const commitOf = (name: string): Promise<string> => git('rev-parse', '--verify', `${name}^{commit}`);
      const fetched = (): Promise<string> =>
        git('fetch', '--quiet', ...shallow, '--', 'origin', revision).then(() => commitOf('FETCH_HEAD'));
      await git('checkout', '--quiet', '--detach', await commitOf(revision).catch(fetched));
    }
    if (!disableSubmodules) await git('submodule', '--quiet', 'update', '--init', '--recursive');
  } catch (error) {
    throw explained(error, repo);
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

/** An error from `execFile` repeats the command line, and the URL in it may hold a password. */
function explained(error: unknown, repo: string): unknown {
  if (!isRecord(error) || typeof error.stderr !== 'string') return error;
  if (errorCodeOf(error) === 'ENOENT') return new Error('git is not installed');
  return new Error(`git: ${error.stderr.replaceAll(repo, redactUrl(repo)).trim().slice(-500) || 'it was interrupted'}`);
}
