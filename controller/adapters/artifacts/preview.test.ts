import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { walk } from '../executor/file-names';
import { packTar } from './archive/tar';
import { previewOf } from './preview';

const plain = (bytes: Buffer, name = 'out') => previewOf({ kind: 'file', stream: Readable.from([bytes]) }, name);

async function packed(files: Record<string, string | Buffer>) {
  const folder = temporaryFolder();
  await mkdir(join(folder, 'out'));
  for (const [name, data] of Object.entries(files)) await writeFile(join(folder, 'out', name), data);
  await packTar(join(folder, 'out'), await walk(join(folder, 'out')), join(folder, 'out.tgz'), 1);
  return previewOf({ kind: 'file', stream: createReadStream(join(folder, 'out.tgz')) }, 'out.tgz');
}

test('a packed folder shows each file as what it is', async () => {
  const { files, cut } = await packed({
    'a.txt': 'hé',
    'b.html': '<b>x</b>',
    'c.svg': '<svg/>',
    'd.bin': Buffer.alloc(3),
  });
  expect(files.toSorted((a, b) => a.name.localeCompare(b.name))).toEqual([
    { name: 'out/a.txt', size: 3, view: { kind: 'text', text: 'hé', cut: false } },
    { name: 'out/b.html', size: 8, view: { kind: 'html', text: '<b>x</b>', cut: false } },
    { name: 'out/c.svg', size: 6, view: { kind: 'image', dataUrl: 'data:image/svg+xml;base64,PHN2Zy8+' } },
    { name: 'out/d.bin', size: 3, view: { kind: 'opaque' } },
  ]);
  expect(cut).toBe(false);
});

test('of a large packed file only the start is read, and that is said', async () => {
  const text = randomBytes(5e6).toString('hex');
  expect(await packed({ 'big.txt': text })).toEqual({
    files: [{ name: 'out/big.txt', size: 1e7, view: { kind: 'text', text: text.slice(0, 2 ** 17), cut: true } }],
    cut: true,
  });
});

test('a gzip that swells is cut, and one that is broken is binary', async () => {
  expect((await plain(gzipSync(Buffer.alloc(2e7, 'a')))).files[0].view).toMatchObject({ kind: 'text', cut: true });
  expect((await plain(Buffer.from([0x1f, 0x8b, 0, 1, 2, 3, 4, 5, 6, 7, 8]))).files[0].view).toEqual({ kind: 'opaque' });
});
