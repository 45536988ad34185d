// js-yaml cannot pause, so only short texts are read or written on the thread that the controller shares.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { threadOf } from '@/controller/base/thread';
import type { Position } from '@/lib/language/fault';
import { readManifests } from '@/lib/language/manifests';
import { dumpYaml } from '@/lib/language/yaml/dump';
import { Expander } from '@/lib/language/yaml/expand';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import type { ManifestFile } from './admit-file';
import type { Spot, YamlJobs } from './yaml-thread';

const SHORT_LENGTH = 64 * 1024;

export interface ManifestText {
  readonly name?: string;
  readonly text: string | Uint8Array;
}

const thread = threadOf<unknown, unknown>('yaml-thread');

function inThread<Job extends keyof YamlJobs>(
  job: Job,
  input: Parameters<YamlJobs[Job]>[0],
): Promise<ReturnType<YamlJobs[Job]>> {
  return thread([job, input]) as Promise<ReturnType<YamlJobs[Job]>>;
}

function areShort(texts: readonly ManifestText['text'][]): boolean {
  return texts.reduce((sum, { length }) => sum + length, 0) <= SHORT_LENGTH;
}

/** The spots that are asked for in one go are found in one reading. */
function locatorOf(texts: readonly ManifestText['text'][]): (spot: Spot) => Promise<Position | undefined> {
  let batch: { spots: Spot[]; positions: Promise<(Position | undefined)[]> } | undefined;
  return async (spot) => {
    if (!batch) {
      const spots: Spot[] = [];
      const positions = Promise.resolve().then(() => {
        batch = undefined;
        return inThread('locate', { texts, spots });
      });
      batch = { spots, positions };
    }
    const index = batch.spots.push(spot) - 1;
    return (await batch.positions)[index];
  };
}

/** The files of one request, which share the limits of one file. */
export async function readFiles(files: readonly ManifestText[]): Promise<ManifestFile[]> {
  const texts = files.map(({ text }) => text);
  if (areShort(texts)) {
    const expander = new Expander();
    return files.map(({ name, text }) => ({ name, ...readManifests(text, { expander }) }));
  }
  const locate = locatorOf(texts);
  const result: ManifestFile[] = [];
  for (const [file, read] of (await inThread('read', texts)).entries()) {
    const documents: ManifestFile['documents'][number][] = [];
    for (const [document, json] of read.documents.entries()) {
      documents.push({ value: parseJson(json), locate: (path, excerpt) => locate({ file, document, path, excerpt }) });
      await nextTurn();
    }
    result.push({ name: files[file]?.name, documents, faults: read.faults });
  }
  return result;
}

/** Each as YAML, with its keys in order. */
export async function dumpSorted(values: readonly object[]): Promise<string[]> {
  const jsons = values.map((value) => stringifyJson(value));
  return areShort(jsons) ? values.map((value) => dumpYaml(value, { sortKeys: true })) : inThread('dump', jsons);
}
