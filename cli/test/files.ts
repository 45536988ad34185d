// Finds the tests, and reads the files that they name.
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { type FileFault, faultIn, type Source } from '@/controller/workflow-tests/play/subject';
import { getOrInsert } from '@/lib/base/maps';
import { closest } from '@/lib/language/suggest';
import { isError } from '@/lib/language/validate';
import { isHeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { isWorkflowTest, TEST_KIND, type TestSpec } from '@/lib/model/workflow-test';
import { findInputs, type Input, mentionsTest, readInputs, sourcesOf } from '../input';

interface Read {
  readonly sources: readonly Source[];
  readonly faults: readonly FileFault[];
}

/** Other programs' objects are no concern of a test's. */
const QUIETLY = { onSkip: (): void => {} };

export function syntaxErrorsOf({ name: file, faults }: Input): FileFault[] {
  return faults.filter(isError).map((fault) => ({ ...fault, file }));
}

/** One with a slip in its kind counts, so that it is refused and not passed over. */
function isMeantAsTest({ value }: Source): boolean {
  if (!isRecord(value) || isWorkflowTest(value)) return isRecord(value);
  const { kind, apiVersion } = value;
  return (
    String(apiVersion).startsWith('headway.dev') || (typeof kind === 'string' && Boolean(closest(kind, [TEST_KIND])))
  );
}

export class TestFiles {
  private readonly inputsByPath = new Map<string, Promise<Input[]>>();
  /** A file is the same manifests however it is reached, so that coverage adds up. */
  private readonly documentsByFile = new Map<string, Input['documents']>();
  private readonly neighbours = new Map<string, Source[]>();

  /** The faults are those of files with tests that cannot be read whole. */
  async find(paths: readonly string[]): Promise<{ tests: Source[]; faults: FileFault[] }> {
    const [tests, faults]: [Source[], FileFault[]] = [[], []];
    for (const input of await findInputs(paths, { ...QUIETLY, tests: true })) {
      const sources = sourcesOf(input);
      const others = sources.filter((each) => !isMeantAsTest(each));
      tests.push(...sources.filter(isMeantAsTest));
      this.neighbours.set(input.name, others);
      this.documentsByFile.set(resolve(input.name), others);
      if (input.foundInFolder && !mentionsTest(input.bytes)) continue;
      // In a test, a repeated key would drop expectations without a word.
      const serious = others.length > 0 ? input.faults.filter(isError) : input.faults;
      faults.push(...serious.map((fault): FileFault => ({ ...fault, severity: 'error', file: input.name })));
    }
    return { tests, faults };
  }

  /** Without `files`, a test is about the other manifests of its own file. */
  async read(test: Source, { files }: TestSpec): Promise<Read> {
    if (!files?.length) return { sources: this.neighbours.get(test.file) ?? [], faults: [] };
    const inputs = new Map<string, Input>();
    const faults: FileFault[] = [];
    for (const [index, file] of files.entries()) {
      try {
        for (const input of await this.inputsAt(isAbsolute(file) ? file : join(dirname(test.file), file)))
          if (!input.foundInFolder || !inputs.has(resolve(input.name))) inputs.set(resolve(input.name), input);
      } catch (error) {
        if (!isHeadwayError(error)) throw error;
        faults.push(faultIn(test, { path: ['spec', 'files', index], message: error.message }));
      }
    }
    const all = [...inputs.values()];
    return { sources: all.flatMap(sourcesOf), faults: [...faults, ...all.flatMap(syntaxErrorsOf)] };
  }

  private inputsAt(path: string): Promise<Input[]> {
    return getOrInsert(this.inputsByPath, resolve(path), async () =>
      (await readInputs([path === '-' ? './-' : path], QUIETLY)).map((input) => ({
        ...input,
        documents: getOrInsert(this.documentsByFile, resolve(input.name), () => input.documents),
      })),
    );
  }
}
