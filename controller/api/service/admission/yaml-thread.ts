// The program of the thread that reads and writes large YAML. Data crosses as JSON, which keeps long numbers whole.
import { serveThread } from '@/controller/base/thread';
import type { Fault, Position } from '@/lib/language/fault';
import { readManifests } from '@/lib/language/manifests';
import { dumpYaml } from '@/lib/language/yaml/dump';
import { Expander } from '@/lib/language/yaml/expand';
import { parseJson, stringifyJson } from '@/lib/model/json-text';

export interface Spot extends Pick<Fault, 'path' | 'excerpt'> {
  readonly file: number;
  readonly document: number;
}

type Texts = readonly (string | Uint8Array)[];

function readAll(texts: Texts): ReturnType<typeof readManifests>[] {
  const expander = new Expander();
  return texts.map((text) => readManifests(text, { expander }));
}

const JOBS = {
  read: (texts: Texts): { documents: string[]; faults: Fault[] }[] =>
    readAll(texts).map(({ documents, faults }) => ({
      documents: documents.map(({ value }) => stringifyJson(value)),
      faults,
    })),
  locate({ texts, spots }: { texts: Texts; spots: readonly Spot[] }): (Position | undefined)[] {
    const files = readAll(texts);
    return spots.map(({ file, document, path, excerpt }) => files[file]?.documents[document]?.locate(path, excerpt));
  },
  dump: (jsons: readonly string[]): string[] => jsons.map((json) => dumpYaml(parseJson(json), { sortKeys: true })),
};

export type YamlJobs = typeof JOBS;

serveThread(([job, input]: [keyof YamlJobs, never]) => JOBS[job](input));
