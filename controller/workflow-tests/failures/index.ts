// `headway test --failures`: plays a workflow with each step failing in turn, and with a stop at each.
import { pairsOf } from '@/controller/api/service/admission/submit-options';
import { refuseUnknownParameters } from '@/controller/api/service/admission/unknown-parameters';
import type { Settings } from '@/controller/engine/types';
import { groupBy } from '@/lib/base/maps';
import { formatCount } from '@/lib/format/quantities';
import { templatesAmong } from '@/lib/language/validate';
import type { StringMap } from '@/lib/model/objects';
import { parameterText } from '@/lib/model/template';
import { writtenSpec } from '../play/places';
import { refusalOf } from '../play/player';
import { errorsOf, type FileFault, faultIn, type Source, sourcesUsedBy, workflowOf } from '../play/subject';
import { Clues, FIRST_GUESS } from './clues';
import { type Defect, declaredName, defectsOf, isAmong } from './defects';
import { acceptanceErrors, type Finding, findingAt, isAccepted, nameIn } from './finding';
import { type GuessedPlay, GuessingPlayer, MAX_NODES_PER_PLAY } from './guessing-player';
import { defectFinding, hiddenFailure, standstill } from './judge';
import { lockCycles, type Nesting, nestingsOf } from './lock-order';
import { type Path, PathFinder, skippedIn } from './paths';
import { type Trial, trialsOf } from './trials';

/** The trials of a workflow times the nodes of its run. It is about a minute's work. */
const MAX_NODES_IN_ALL = 500_000;

export interface Report {
  readonly origin: Source;
  /** Why it could not be played. */
  readonly errors: readonly FileFault[];
  readonly findings: readonly Finding[];
  readonly trials: number;
}

export interface Request {
  readonly sources: readonly Source[];
  readonly settings: Settings;
  /** `name=value`, for each of the workflows. */
  readonly assignments: readonly string[];
}

type Examined = Report & { readonly nestings: readonly Nesting[] };

/** A submitter would give these. */
function assumedParameters(used: readonly Source[], origin: Source): StringMap {
  const ref = writtenSpec(origin).spec.workflowTemplateRef;
  const owners = [origin, ...(ref ? used.slice(1, 2) : [])];
  const declared = owners.flatMap((each) => writtenSpec(each).spec.arguments?.parameters ?? []);
  const valued = new Set(
    declared.filter((each) => (each.value ?? each.default ?? each.valueFrom) != null).map(({ name }) => name),
  );
  return Object.fromEntries(
    declared
      .filter(({ name }) => !valued.has(name))
      .map((each) => [each.name, parameterText(each.enum?.[0] ?? FIRST_GUESS)]),
  );
}

/** Where a guess may be to blame, a defect of the undisturbed run is only a note. */
function undisturbedFindings({ subject }: GuessingPlayer, { played }: Path, hasGuesses: boolean): Finding[] {
  const defects = defectsOf(played).map((defect): Finding => {
    const finding = defectFinding(subject, played, defect);
    const isSure = !hasGuesses || /has no value here/.test(defect.reason);
    return isSure
      ? finding
      : { ...finding, kind: 'note', message: `with the values that were guessed, ${finding.message}` };
  });
  return [...defects, ...standstill(subject, played)];
}

async function trialFindings(
  player: GuessingPlayer,
  { guesses, played: before }: Path,
  trial: Trial,
): Promise<[GuessedPlay, Finding[]]> {
  const played = await player.play(guesses, trial);
  const keyIn = ({ run }: GuessedPlay, { node, kind }: Defect): string => `${kind} ${declaredName(run, node)}`;
  const known = new Set(defectsOf(before).map((defect) => keyIn(before, defect)));
  const defects = defectsOf(played).filter((defect) => !known.has(keyIn(played, defect)));
  const caused = [
    ...defects.map((defect) => defectFinding(player.subject, played, defect)),
    ...standstill(player.subject, played, trial),
  ].map((finding) => ({ ...finding, trigger: trial.trigger }));
  return [played, [...caused, ...(trial.kind === 'failure' ? hiddenFailure(player.subject, played, trial) : [])]];
}

/** The branches that neither a guess nor a failure led into. */
function untried({ subject }: GuessingPlayer, paths: readonly Path[], tried: ReadonlySet<string>): Finding[] {
  return paths.flatMap(({ played }) => {
    const missed = new Set(skippedIn(played).filter((name) => !isAmong(name, tried)));
    return [...played.run.nodes.all()]
      .filter((node) => node.phase === 'Skipped' && missed.has(declaredName(played.run, node)))
      .map((node) =>
        findingAt(
          subject,
          played,
          node,
          'note',
          `${nameIn(played, node)} was not tried, since its 'when' was never true`,
        ),
      );
  });
}

async function examine(origin: Source, given: StringMap, { sources, settings }: Request): Promise<Examined> {
  const refuse = (errors: readonly FileFault[]): Examined => ({
    origin,
    errors,
    findings: [],
    trials: 0,
    nestings: [],
  });
  const invalid = errorsOf(origin, sources, settings, { parameters: given });
  if (invalid.length > 0) return refuse(invalid);
  const used = sourcesUsedBy(origin, sources);
  const unknownKinds = used.flatMap(acceptanceErrors);
  if (unknownKinds.length > 0) return refuse(unknownKinds);

  const [clues, assumed] = [new Clues(used), assumedParameters(used, origin)];
  const standIns = clues.standIns(origin, sources);
  const subject = { origin, workflow: workflowOf(origin, given), sources: [...sources, ...standIns], settings };
  const player = new GuessingPlayer(subject, given, assumed);
  const paths = await new PathFinder(player, clues).find();
  const [{ played: first }] = paths;
  const refuseWith = (message: string): Examined =>
    refuse([faultIn(origin, { path: writtenSpec(origin).path, message })]);
  const refusal = refusalOf(first.run);
  if (refusal) return refuseWith(`the workflow cannot start: ${refusal}`);

  const tried = new Set<string>();
  const planned = paths.flatMap((path) => trialsOf(path.played, tried).map((trial) => ({ path, trial })));
  const cost = planned.reduce((sum, { path }) => sum + path.played.run.nodes.size, 0);
  if (first.run.nodes.size >= MAX_NODES_PER_PLAY || cost > MAX_NODES_IN_ALL) {
    const limits = `${formatCount(MAX_NODES_PER_PLAY)} nodes in a run and ${formatCount(MAX_NODES_IN_ALL)} in all trials`;
    return refuseWith(`it is too large for --failures, which plays at most ${limits}; make its loops shorter with -p`);
  }
  const hasGuesses =
    standIns.length + Object.keys(assumed).length > 0 || first.unknowns.some(({ key }) => !key.startsWith('='));
  const findings = paths.flatMap((path) => undisturbedFindings(player, path, hasGuesses));
  const nestings = paths.flatMap(({ played }) => nestingsOf(subject, played));
  for (const { path, trial } of planned) {
    const [played, found] = await trialFindings(player, path, trial);
    findings.push(...found);
    // The steps that only a failure leads to can wait for ever too.
    const known = tried.size;
    const behind = trialsOf(played, tried).filter(({ kind }) => kind === 'silence');
    for (const next of behind)
      planned.push({
        path,
        trial: {
          ...next,
          stopsAt: trial.stopsAt,
          replyTo: (run, node) => trial.replyTo?.(run, node) ?? next.replyTo?.(run, node),
        },
      });
    if (tried.size > known) nestings.push(...nestingsOf(subject, played));
  }
  return {
    origin,
    errors: [],
    findings: [...findings, ...untried(player, paths, tried)],
    trials: planned.length,
    nestings,
  };
}

/** One for each line and kind, with the first thing that brought it about. */
function distinct(findings: readonly Finding[]): Finding[] {
  const groups = groupBy(
    findings,
    ({ source, path, kind }) => `${source.file} ${source.locate(path).line} ${path.join()} ${kind}`,
  );
  return [...groups.values()].map(([first]) => first);
}

export async function findFailures(origins: readonly Source[], request: Request): Promise<Report[]> {
  const examined: Examined[] = [];
  const given = pairsOf(request.assignments);
  for (const origin of origins) examined.push(await examine(origin, given, request));
  const templates = templatesAmong(request.sources.map(({ value }) => value));
  const valid = examined.filter(({ errors }) => errors.length === 0);
  const submissions = valid.map(({ origin }) => ({ workflow: workflowOf(origin, {}), templates }));
  if (valid.length === examined.length)
    refuseUnknownParameters(request.assignments, submissions, request.settings.workflowDefaults?.spec);
  const cycles = groupBy(lockCycles(examined.flatMap(({ nestings }) => nestings)), ({ origin }) => origin);
  return examined.map(({ nestings: _, ...report }) => {
    const isDeadlocked = report.findings.some(({ kind }) => kind === 'deadlock');
    const together = isDeadlocked ? [] : (cycles.get(report.origin) ?? []).map(({ finding }) => finding);
    return {
      ...report,
      findings: distinct([...report.findings, ...together]).filter((each) => !isAccepted(each, report.origin)),
    };
  });
}
