import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  createReadStream,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { describe, expect, it } from 'vitest';
import yazl from 'yazl';
import { readTree, testAccess, writeAwkwardTree, writeTree } from '@/testing/artifacts';
import { describeBucketContract } from '@/testing/contracts/bucket';
import { temporaryFolder } from '@/testing/folder';
import { serve } from '@/testing/server';
import { loadArtifact, saveArtifact } from './transfer';

const FILES = { 'a.txt': 'one', 'sub/é b.txt': 'two', 'sub/empty': '' };
const stored = (more = {}) => ({ name: 'art', path: '/art', s3: { key: 'some/key' }, ...more });

async function load(artifact, access = testAccess()) {
  const destination = join(temporaryFolder(), 'in');
  await loadArtifact(artifact, destination, access);
  return destination;
}

async function roundTrip(source, more) {
  const access = testAccess();
  await saveArtifact(stored(more), source, access);
  return load(stored(more), access);
}

async function loadBytes(bytes, more) {
  const url = await serve((_request, response) => response.end(bytes));
  return load({ name: 'art', http: { url }, ...more });
}

function tarball(...entries) {
  const blocks = entries.flatMap(({ content = '', ...fields }) => {
    const header = Buffer.alloc(512);
    new Header({ type: 'File', mode: 0o644, size: content.length, mtime: new Date(0), ...fields }).encode(header);
    return [header, Buffer.from(content.padEnd(Math.ceil(content.length / 512) * 512, '\0'))];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

describeBucketContract('The data folder', async () => ({ repository: {}, access: testAccess() }));

describe.for([undefined, { tar: { compressionLevel: 0 } }, { zip: {} }, { none: {} }])('with archive %j', (archive) => {
  it('a folder, an empty folder and a file come back as they were', async () => {
    const source = writeTree(FILES);
    expect(readTree(await roundTrip(source, { archive }))).toEqual(FILES);
    expect(readTree(await roundTrip(temporaryFolder(), { archive }))).toEqual({});
    expect(readFileSync(await roundTrip(join(source, 'a.txt'), { archive }), 'utf8')).toBe('one');
  });

  it('links, empty folders and awkward names come back as they were', async () => {
    const source = writeAwkwardTree();
    mkdirSync(join(source, 'sub/nothing'));
    const copy = await roundTrip(source, { archive });
    expect(readTree(copy)).toEqual(readTree(source));
    expect(readFileSync(Buffer.from(join(copy, 'sub/folder-link/café.txt'), 'latin1'), 'utf8')).toBe('three');
    expect(statSync(join(copy, 'sub/nothing')).isDirectory()).toBe(true);
  });

  it.skipIf(archive?.none)('modes come back as they were', async () => {
    const modes = [0o400, 0o444, 0o600, 0o666, 0o775];
    const source = writeTree(Object.fromEntries(modes.map((mode) => [mode, ''])));
    for (const mode of modes) chmodSync(join(source, String(mode)), mode);
    const copy = await roundTrip(source, { archive });
    expect(modes.map((mode) => statSync(join(copy, String(mode))).mode & 0o777)).toEqual(modes);
  });

  it('a link in an output never brings along what it points to', async () => {
    const source = writeTree({ plain: 'plain' });
    const outside = writeTree({ secret: 'outside' });
    symlinkSync(outside, join(source, 'folder-link'));
    symlinkSync(join(outside, 'secret'), join(source, 'file-link'));
    expect(Object.values(readTree(await roundTrip(source, { archive })))).not.toContain('outside');
  });
});

describe('a tarball', () => {
  it('keeps modes, links, hard links and large files', async () => {
    const large = 'x'.repeat(5_000_000);
    const source = writeTree({ 'run.sh': 'true', large });
    chmodSync(join(source, 'run.sh'), 0o755);
    symlinkSync('/usr/bin/python3', join(source, 'python'));
    linkSync(join(source, 'run.sh'), join(source, 'twin'));
    const copy = await roundTrip(source);
    expect(readTree(copy)).toEqual({ 'run.sh': 'true', twin: 'true', large, python: '-> /usr/bin/python3' });
    expect(statSync(join(copy, 'run.sh')).mode & 0o777).toBe(0o755);
  });

  it('is read by tar, and one made by tar is read', async () => {
    const access = testAccess();
    const source = writeTree({ 'out/a': 'one', [`out/${'long'.repeat(40)}`]: 'two' });
    await saveArtifact(stored(), join(source, 'out'), access);
    expect(execFileSync('tar', ['-xzOf', join(access.folder, 'some/key'), 'out/a'], { encoding: 'utf8' })).toBe('one');
    expect(readTree(await loadBytes(execFileSync('tar', ['-czf', '-', '-C', join(source, 'out'), '.'])))).toEqual(
      readTree(join(source, 'out')),
    );
  });

  it('keeps awkward names on its way to and from GNU tar', async () => {
    const [access, source, copy] = [testAccess(), writeAwkwardTree(), temporaryFolder()];
    await saveArtifact(stored(), source, access);
    execFileSync('tar', ['-xzf', join(access.folder, 'some/key'), '--strip-components=1', '-C', copy]);
    expect(readTree(copy)).toEqual(readTree(source));
    expect(readTree(await loadBytes(execFileSync('tar', ['-czf', '-', '-C', source, '.'])))).toEqual(readTree(source));
  });

  it('is left alone under `archive: none`, as is a gzip that holds no tar', async () => {
    const bytes = tarball({ path: 'a', content: 'one' });
    expect(readFileSync(await loadBytes(bytes, { archive: { none: {} } }))).toEqual(bytes);
    const zipped = gzipSync('text '.repeat(500));
    expect(readFileSync(await loadBytes(zipped))).toEqual(zipped);
  });

  it('that is cut short is an error', async () => {
    const bytes = tarball({ path: 'a', content: Array.from({ length: 50_000 }, (_, i) => i).join() });
    await expect(loadBytes(bytes.subarray(0, -2000))).rejects.toThrow('input artifact "art"');
  });
});

describe('an archive cannot write outside its folder', () => {
  it.for<[string, (outside: string) => object[]]>([
    ['by climbing', (outside) => [{ path: `${'../'.repeat(8)}${outside}/victim`, content: 'changed' }]],
    [
      'through a link to a folder',
      (outside) => [
        { path: 'l', type: 'SymbolicLink', linkpath: outside },
        { path: 'l/victim', content: 'changed' },
      ],
    ],
    [
      'through a link to a file',
      (outside) => [
        { path: 'l', type: 'SymbolicLink', linkpath: `${outside}/victim` },
        { path: 'l', content: 'changed' },
      ],
    ],
    [
      'by a link made through a link',
      (outside) => [
        { path: 'l', type: 'SymbolicLink', linkpath: outside },
        { path: 'l/new', type: 'SymbolicLink', linkpath: 'x' },
      ],
    ],
    [
      'through a hard link',
      (outside) => [
        { path: 'h', type: 'Link', linkpath: `${outside}/victim` },
        { path: 'h', content: 'changed' },
      ],
    ],
    ['by being a link that is then mounted', (outside) => [{ path: 'l', type: 'SymbolicLink', linkpath: outside }]],
  ])('%s', async ([, entriesFor]) => {
    const outside = writeTree({ victim: 'untouched' });
    await expect(loadBytes(tarball(...entriesFor(outside)))).rejects.toThrow('input artifact "art"');
    expect(readTree(outside)).toEqual({ victim: 'untouched' });
  });

  it('as a zip', async () => {
    const outside = writeTree({ victim: 'untouched' });
    const zip = new yazl.ZipFile();
    zip.addBuffer(Buffer.from(outside), 'l', { mode: 0o120777 });
    zip.addBuffer(Buffer.from('changed'), 'l/victim');
    zip.end();
    await expect(loadBytes(await buffer(zip.outputStream), { archive: { zip: {} } })).rejects.toThrow(
      'writes through its link',
    );
    expect(readTree(outside)).toEqual({ victim: 'untouched' });
  });

  it('nor can a key, or a recursive mode', async () => {
    const outside = writeTree({ victim: 'untouched' });
    await expect(saveArtifact(stored({ s3: { key: '../escape' } }), outside, testAccess())).rejects.toThrow(
      'not a valid key',
    );
    const before = statSync(join(outside, 'victim')).mode;
    const bytes = tarball({ path: 'l', type: 'SymbolicLink', linkpath: `${outside}/victim` }, { path: 'own' });
    const loaded = await loadBytes(bytes, { mode: 0o777, recurseMode: true });
    expect(statSync(join(loaded, 'own')).mode & 0o777).toBe(0o777);
    expect(statSync(join(outside, 'victim')).mode).toBe(before);
  });
});

describe('what is missing', () => {
  it('is an error that names it, unless it is optional', async () => {
    await expect(load(stored())).rejects.toThrow('input artifact "art": the key some/key does not exist');
    await expect(saveArtifact(stored(), '/no/such', testAccess())).rejects.toThrow(
      'output artifact "art": /art: no such file',
    );
    expect(existsSync(await load(stored({ optional: true })))).toBe(false);
    expect(await saveArtifact(stored({ optional: true }), '/no/such', testAccess())).toBeUndefined();
  });
});

describe('http', () => {
  it('uploads with basic auth, and keeps secrets out of its errors', async () => {
    const received = [];
    const url = await serve(async (request, response) => {
      received.push(request.method, request.headers.authorization, await text(request));
      response.writeHead(request.url === '/ok' ? 201 : 403).end();
    });
    const auth = {
      basicAuth: { usernameSecret: { name: 's', key: 'user' }, passwordSecret: { name: 's', key: 'pass' } },
      oauth2: {},
    };
    const save = (path) =>
      saveArtifact(
        { name: 'art', archive: { none: {} }, http: { url: url + path, auth } },
        join(writeTree(FILES), 'a.txt'),
        testAccess({ user: 'u', pass: 'p' }),
      );
    await save('/ok');
    expect(received).toEqual(['PUT', `Basic ${btoa('u:p')}`, 'one']);
    await expect(save('/no?signature=s3cret')).rejects.toThrow(new RegExp(`PUT ${url}/no answered 403$`));
  });
});

describe('git', () => {
  function repository() {
    const work = writeTree({ file: 'first' });
    const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd: work,
        env,
        stdio: 'pipe',
      });
    git('init');
    git('add', '.');
    git('commit', '-m', 'first');
    git('tag', 'v1');
    git('mv', 'file', 'moved');
    git('commit', '-m', 'second');
    git('update-server-info');
    return join(work, '.git');
  }

  it('clones a revision with a login from Secrets, and leaves no login in the clone', async () => {
    const folder = repository();
    const repo = await serve((request, response) => {
      if (request.headers.authorization !== `Basic ${btoa('u:s3cret')}`)
        return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      createReadStream(join(folder, request.url.split('?')[0]))
        .on('error', () => response.writeHead(404).end())
        .pipe(response);
    });
    const git = {
      repo,
      revision: 'v1',
      usernameSecret: { name: 's', key: 'user' },
      passwordSecret: { name: 's', key: 'pass' },
    };
    const clone = readTree(await load({ name: 'src', git }, testAccess({ user: 'u', pass: 's3cret' })));
    expect(clone.file).toBe('first');
    expect(JSON.stringify(clone)).not.toContain('s3cret');
  });

  it("does not read this machine's repositories", async () => {
    const folder = repository();
    for (const repo of [folder, `file://${folder}`])
      await expect(load({ name: 'src', git: { repo } })).rejects.toThrow("transport 'file' not allowed");
  });
});
