import { parseDurationMs } from '@/lib/language/duration';
import { isError, validateManifest } from '@/lib/language/validate';
import type { TestSpec, WorkflowTest } from '@/lib/model/workflow-test';
import { type Played, play, refusalOf, type Script } from '../play/player';
import { UnfitReply } from '../play/replies';
import { type FileFault, faultIn, type Source, type Subject } from '../play/subject';
import type { Subjects } from './choose';
import { Expectations, type Problem } from './expectations';
import { StepNames } from './step-names';
import { Stubs } from './stubs';

/** A step that always fails, under a retry with no limit, would otherwise fill the memory. */
const MAX_ATTEMPTS = 2000;

export interface TestOutcome {
  /** The test has passed if there is none. */
  readonly problems: readonly (Problem & FileFault)[];
  readonly subject?: Subject;
  readonly played?: Played;
}

export interface TestContext {
  readonly subjects: Subjects;
  /** The manifests of a test's `files`, or why they cannot be read. */
  read(test: Source, spec: TestSpec): Promise<{ sources: readonly Source[]; faults: readonly FileFault[] }>;
  /** What runs a play's real steps. It is closed after the play. */
  realSteps(subject: Subject): Required<Pick<Script, 'runForReal'>> & { close(): Promise<void> };
}

function shutdownsOf({ stopAfter, terminateAfter }: TestSpec): Script['shutdowns'] {
  const wanted = [
    ['Stop', stopAfter],
    ['Terminate', terminateAfter],
  ] as const;
  return wanted.flatMap(([strategy, after]) =>
    after === undefined ? [] : { strategy, afterMs: parseDurationMs(after) },
  );
}

function judge(spec: TestSpec, stubs: Stubs, played: Played): Problem[] {
  // A run that was refused ends as Failed, which a test must not mistake for the failure that it expects.
  const refusal = refusalOf(played.run);
  if (refusal) return [{ severity: 'error', path: ['spec'], message: `the workflow cannot start: ${refusal}` }];
  const names = new StepNames(played.run);
  return [...stubs.idleFaults(played.run, names), ...new Expectations(played, names).problems(spec.expect)];
}

export async function runTest(test: Source, context: TestContext): Promise<TestOutcome> {
  const located = (problems: readonly Problem[]): FileFault[] => problems.map((each) => faultIn(test, each));
  const invalid = validateManifest(test.value, { templates: () => undefined }).filter(isError);
  if (invalid.length > 0) return { problems: located(invalid) };
  const { spec } = test.value as WorkflowTest;
  const { sources, faults } = await context.read(test, spec);
  if (faults.length > 0) return { problems: faults };
  const subject = context.subjects.of(test, spec, sources);
  if (Array.isArray(subject)) return { problems: subject };

  const stubs = new Stubs(spec);
  const real = context.realSteps(subject);
  try {
    const played = await play(subject, {
      replyTo: (run, node) => stubs.replyTo(run, node),
      runForReal: (...request) => real.runForReal(...request),
      startMs: spec.startTime === undefined ? undefined : Date.parse(spec.startTime),
      shutdowns: shutdownsOf(spec),
      maxAttempts: MAX_ATTEMPTS,
    });
    return { problems: located(judge(spec, stubs, played)), subject, played };
  } catch (error) {
    if (!(error instanceof UnfitReply)) throw error;
    return {
      problems: [faultIn(test, { path: [...stubs.pathOf(error.reply), ...error.path], message: error.message })],
    };
  } finally {
    await real.close();
  }
}
