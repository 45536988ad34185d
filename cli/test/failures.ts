import { findFailures, type Report } from '@/controller/workflow-tests/failures';
import { isStartable, nameOf, type Source, sourcesUsedBy } from '@/controller/workflow-tests/play/subject';
import { plural } from '@/lib/format/quantities';
import { formatFault } from '@/lib/language/fault';
import { HeadwayError } from '@/lib/model/errors';
import { readInputs, sourcesOf } from '../input';
import { syntaxErrorsOf } from './files';
import { configOf, settingsOf, type TestFlags } from './flags';
import { type Case, writeJunit } from './junit';
import { faultJson, placeText, printCase } from './print';

/** A template that another of the workflows starts or calls is played as a part of that one. */
function originsAmong(sources: readonly Source[]): Source[] {
  const startable = sources.filter(isStartable);
  const inUse = new Set(startable.flatMap((each) => sourcesUsedBy(each, sources).slice(1)));
  const own = startable.filter((each) => !inUse.has(each));
  return own.length > 0 ? own : startable;
}

function caseOf({ origin, errors, findings }: Report): Case {
  const said = findings.flatMap(({ source, path, kind, message, trigger }) => [
    `${placeText({ file: source.file, position: source.locate(path) })}: ${kind}: ${message}`,
    ...(trigger ? [`  when ${trigger}`] : []),
  ]);
  const outcome = errors.length > 0 ? 'error' : findings.some(({ kind }) => kind !== 'note') ? 'failed' : 'passed';
  const lines = [...errors.flatMap((fault) => formatFault(fault, fault.file)), ...said];
  return { name: nameOf(origin) || origin.file, file: origin.file, outcome, tookMs: 0, lines };
}

function reportJson(report: Report): object {
  const { name, file, outcome } = caseOf(report);
  const findings = report.findings.map(({ source, path, ...finding }) => ({
    file: source.file,
    ...source.locate(path),
    ...finding,
  }));
  return { name, file, outcome, trials: report.trials, errors: report.errors.map(faultJson), findings };
}

function printReports(reports: readonly Report[]): void {
  for (const report of reports) printCase(caseOf(report), report.trials > 0 ? plural(report.trials, 'trial') : '');
  const found = reports.flatMap(({ findings }) => findings).filter(({ kind }) => kind !== 'note').length;
  const unplayed = reports.filter(({ errors }) => errors.length > 0).length;
  const rest = unplayed > 0 ? `; ${unplayed} could not be played` : '';
  console.log(`${plural(reports.length, 'workflow')}: ${plural(found, 'finding')}${rest}.`);
  if (found > 0)
    console.log('To accept one that is meant, annotate the workflow with `headway.dev/accept: KIND:STEP`.');
}

export async function failuresCommand(paths: readonly string[], flags: TestFlags): Promise<void> {
  const inputs = await readInputs(paths);
  const unreadable = inputs.flatMap(syntaxErrorsOf).map((fault) => formatFault(fault, fault.file));
  if (unreadable.length > 0) throw new HeadwayError('Invalid', unreadable.join('\n'));
  const sources = inputs.flatMap(sourcesOf);
  const origins = originsAmong(sources);
  if (origins.length === 0)
    throw new HeadwayError('Invalid', `found no workflow, and no template with an entrypoint, in ${paths.join(', ')}`);
  const settings = settingsOf(await configOf(flags));
  const reports = await findFailures(origins, { sources, settings, assignments: flags.parameter ?? [] });
  if (flags.output === 'json') console.log(JSON.stringify({ workflows: reports.map(reportJson) }, null, 2));
  else printReports(reports);
  const cases = reports.map(caseOf);
  if (flags.junit) await writeJunit(flags.junit, cases);
  if (cases.some(({ outcome }) => outcome !== 'passed')) process.exitCode = 1;
}
