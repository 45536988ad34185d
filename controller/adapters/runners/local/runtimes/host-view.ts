import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isWithin, outermost } from '@/controller/adapters/executor/files';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/nix', '/snap', '/sys'];
/** What a folder of programs needs from beside it, in a prefix, a virtual environment or a version manager. */
const BESIDE_PROGRAMS = [
  'bin',
  'lib',
  'lib64',
  'libexec',
  'ssl',
  'pyvenv.cfg',
  'version',
  'versions',
  'installs',
  'plugins',
];
/** On PATH these are often links into an installation somewhere else. */
const INTERPRETERS = ['python', 'python3', 'node'];

/** The part of this machine that a sandboxed step can read. Everything else is simply not there. */
export interface HostView {
  readonly visible: readonly string[];
  /** Top-level links, such as /bin to usr/bin. */
  readonly links: readonly { readonly path: string; readonly target: string }[];
  /** Private folders that lie inside a visible one, and are covered up. */
  readonly hidden: readonly string[];
  /** Programs inside a hidden folder, which show through again. */
  readonly tools: readonly string[];
}

function real(path: string): string[] {
  return existsSync(path) ? [realpathSync(path)] : [];
}

function installationOf(programs: string): string[] {
  const isConventional = ['bin', 'sbin', 'shims'].includes(basename(programs)) && dirname(programs) !== homedir();
  return [programs, ...(isConventional ? BESIDE_PROGRAMS.map((name) => join(dirname(programs), name)) : [])];
}

export function viewOfHost(toolFolders: readonly string[], dataDir: string): HostView {
  const present = SYSTEM.filter((path) => existsSync(path));
  const visible = present.filter((path) => !lstatSync(path).isSymbolicLink());
  const links = present.filter((path) => !visible.includes(path)).map((path) => ({ path, target: readlinkSync(path) }));
  const secret = [...real(dataDir), ...real(homedir())].filter((path) => path !== '/');
  const hidden = outermost(
    secret.filter((path) => visible.some((folder) => folder !== path && isWithin(folder, path))),
  );

  const isShown = (path: string): boolean =>
    present.some((folder) => isWithin(folder, path)) && !hidden.some((folder) => isWithin(folder, path));
  const holdsSecret = (path: string): boolean =>
    real(path).some((folder) => secret.some((each) => isWithin(folder, each)));
  const interpreters = toolFolders.flatMap((folder) => INTERPRETERS.flatMap((name) => real(join(folder, name))));
  const wanted = [...toolFolders, ...interpreters.map(dirname)].flatMap(installationOf);
  const tools = [...wanted, ...real('/etc/resolv.conf')].filter(
    (path) => existsSync(path) && !isShown(path) && !holdsSecret(path),
  );
  return { visible, links, hidden, tools: outermost(tools) };
}
