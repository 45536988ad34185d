#!/usr/bin/env node
// Each command imports its own code only when it is chosen, so that none pays for another.
import { Command, InvalidArgumentError, Option } from 'commander';
import { MODES } from '@/controller/config/mode';
import { AUTH_WAYS, LOG_LEVELS, RUNTIME_CHOICES } from '@/controller/start/choices';
import { isHeadwayError } from '@/lib/model/errors';
import manifest from '../package.json';
import { DEFAULT_DATA_DIR, DEFAULT_HOST, DEFAULT_PORT } from './defaults';

const output = (): Option =>
  new Option('-o, --output <format>', 'how to print').choices(['text', 'json']).default('text');
const config = (): Option => new Option('--config <file>', 'the configuration file');
const runtime = (): Option =>
  new Option('--runtime <runtime>', 'how steps run locally; with auto they leave their images only if you agree')
    .choices(RUNTIME_CHOICES)
    .env('HEADWAY_RUNTIME')
    .default('auto');
const namespace = (): Option =>
  new Option('-n, --namespace <name>', 'the namespace of objects that name none').default('default');
const server = (): Option =>
  new Option('--server <url>', "the server's address; the token comes from HEADWAY_TOKEN")
    .env('HEADWAY_SERVER')
    .default(`http://${DEFAULT_HOST}:${DEFAULT_PORT}`);
const caFile = (): Option =>
  new Option('--ca-file <file>', "trust these PEM certificates for the server's TLS").env('HEADWAY_CA_FILE');
// Not `.env()`, which would take "false" for yes.
const skipVerify = (): Option =>
  new Option('-k, --insecure-skip-verify', "do not check the server's certificate").default(
    process.env.HEADWAY_INSECURE_SKIP_VERIFY === 'true',
  );
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

const headway = new Command('headway').description(manifest.description).version(manifest.version);

headway
  .command('serve')
  .description('run the controller, the dashboard and the API')
  .addOption(new Option('--mode <mode>', 'where objects live and steps run').choices(MODES).default('local'))
  .option('--host <address>', 'the address to listen on', DEFAULT_HOST)
  .option('--port <port>', 'the port to listen on; 0 takes a free one', portNumber, DEFAULT_PORT)
  .addOption(
    new Option('--data-dir <folder>', 'where runs, logs and tokens are kept')
      .env('HEADWAY_DATA_DIR')
      .default(DEFAULT_DATA_DIR),
  )
  .addOption(config())
  .addOption(runtime())
  .addOption(new Option('--auth <ways...>', 'who is let in; the default depends on the mode').choices(AUTH_WAYS))
  .option('--tls-cert <file>', 'serve TLS with this PEM certificate chain, read again when it is renewed')
  .option('--tls-key <file>', 'the private key of --tls-cert')
  .option('--tls-secret <name>', "serve TLS from this kubernetes.io/tls Secret in the server's namespace")
  .option('--tls-self-signed', 'serve TLS with a certificate that the server makes')
  .addOption(
    new Option(
      '--log-level <level>',
      'the least severe logs to print; by default warn on a terminal, otherwise info',
    ).choices(LOG_LEVELS),
  )
  .option('--drain', 'on a cluster, finish the open runs, and leave new ones for the next controller')
  .addOption(new Option('--dev', 'compile the dashboard as it is edited').hideHelp())
  .action(async (options) => (await import('./serve')).serveCommand(options));

headway
  .command('run')
  .description('run one workflow here, with no server; exits 0 only if it succeeds')
  .argument('<paths...>', 'files and folders with the workflow and what it uses, in any order; - is standard input')
  .option('-p, --parameter <name=value>', 'set an argument; may be repeated', repeated)
  .option(
    '--resume',
    "continue this workflow's last run from the files as they are now, keeping the results that still hold",
  )
  .option('--entrypoint <template>', 'run this template by itself; -p gives its inputs')
  .option('--logs', "print every step's log at the end, not only those of failures")
  .option('--approve', 'pass steps that wait for a person')
  .option('--data-dir <folder>', 'keep the run, its logs and its artifacts there, for `serve` to show')
  .addOption(namespace())
  .addOption(config())
  .addOption(runtime())
  .addOption(output())
  .action(async (files, options) => (await import('./run')).runCommand(files, options));

headway
  .command('why')
  .description('say what a run on a server waits for, or why it failed; exits 2 if it is stuck')
  .argument('<run>', 'NAME, or NAMESPACE/NAME')
  .addOption(namespace())
  .addOption(server())
  .addOption(caFile())
  .addOption(skipVerify())
  .addOption(output())
  .action(async (run, options) => (await import('./why')).whyCommand(run, options));

headway
  .command('retry')
  .description('go on with a run on a server: retry what failed, or skip or restart a step while it runs')
  .argument('<run>', 'NAME, or NAMESPACE/NAME')
  .option('--current-templates', 'use the templates as they are now, and keep only the results that still hold')
  .option('--edit <file>', "use these templates, or this Workflow, in place of the run's own")
  .option('--input <step.name=value>', 'give a failed step another input; may be repeated', repeated)
  .option('--skip <step>', 'count a failed or hung step as done; may be repeated', repeated)
  .option('-o, --output <step.name=value|json>', "a skipped step's output, or how to print; may be repeated", repeated)
  .option('--restart <step>', 'stop a running step and start it afresh; may be repeated', repeated)
  .option('-p, --parameter <name=value>', 'set an argument; may be repeated', repeated)
  .option('--dry-run', 'show what would be kept and what would run, and change nothing')
  .addOption(namespace())
  .addOption(server())
  .addOption(caFile())
  .addOption(skipVerify())
  .action(async (run, options) => (await import('./retry')).retryCommand(run, options));

headway
  .command('debug')
  .description("open a shell in a local step's image, with its inputs, variables, artifacts and volumes")
  .argument('<run>', 'NAME, or NAMESPACE/NAME')
  .argument('<step>', 'its name or node id')
  .argument('[command...]', 'after --, what to run in place of the shell')
  .addOption(new Option('--data-dir <folder>', 'where the run is').env('HEADWAY_DATA_DIR'))
  .addOption(namespace())
  .addOption(config())
  .addOption(runtime())
  .action(async (run, step, command, options) => (await import('./debug')).debugCommand(run, step, command, options));

headway
  .command('apply')
  .description('create or replace templates, cron workflows, ConfigMaps and Secrets on a server, and submit workflows')
  .requiredOption('-f, --filename <paths...>', 'files, folders, or - for standard input; may be repeated')
  .option('--dry-run', 'check them on the server, show how they differ from what is stored, and store nothing')
  .addOption(namespace())
  .addOption(server())
  .addOption(caFile())
  .addOption(skipVerify())
  .addOption(output())
  .action(async (options) => (await import('./apply')).applyCommand(options));

headway
  .command('backfill')
  .description("run the past slots of a schedule that have no run; dates are in the schedule's zone")
  .argument('<cron>', 'NAME, or NAMESPACE/NAME')
  .option('--from <date>', 'the first day, as 2026-12-01, or minute, as 2026-12-01T06:30')
  .option('--to <date>', 'the last day or minute, which counts too')
  .option('--parallel <count>', 'how many of its runs may be under way at once (default: 1)', Number)
  .option('--dry-run', 'list the slots, and start nothing')
  .option('--wait', 'follow it to its end; exits 0 only if every run that it starts succeeds')
  .addOption(
    new Option('--cancel', "start no more runs for any of the schedule's backfills").conflicts([
      'from',
      'to',
      'parallel',
      'dryRun',
      'wait',
    ]),
  )
  .addOption(namespace())
  .addOption(server())
  .addOption(caFile())
  .addOption(skipVerify())
  .addOption(output())
  .action(async (cron, options) => (await import('./backfill')).backfillCommand(cron, options));

headway
  .command('import')
  .description("copy Argo's archive into the history; it can be repeated, and exits 1 if a run is unreadable")
  .addOption(config().makeOptionMandatory())
  .option('-n, --namespace <name>', "where the database's Secrets are, if not in the context's namespace")
  .addOption(
    new Option('--mode <mode>', 'the mode whose history to fill').choices(['attach', 'cluster']).default('attach'),
  )
  .addOption(
    new Option('--data-dir <folder>', "that server's data folder").env('HEADWAY_DATA_DIR').default(DEFAULT_DATA_DIR),
  )
  .addOption(output())
  .action(async (options) => (await import('./import')).importCommand(options));

headway
  .command('lint')
  .description('check manifests without a server; exits 1 if any has an error')
  .argument('<paths...>', 'files, folders, or - for standard input')
  .addOption(new Option('--mode <mode>', 'also report what this mode ignores or cannot run').choices(MODES))
  .option('--strict', 'exit 1 on warnings too')
  .addOption(output())
  .action(async (paths, options) => (await import('./lint')).lintCommand(paths, options));

headway
  .command('check')
  .description("say what in a cluster's Argo config, templates and rights would not work; it changes nothing")
  .option('-n, --namespace <name>', "where Argo's controller is", 'argo')
  .option('--config <file>', "check this in place of the controller's ConfigMap")
  .option('--service-account <name>', 'also check that this account there has the rights that Headway needs')
  .addOption(output())
  .action(async (options) => (await import('./check')).checkCommand(options));

headway
  .command('test')
  .description('run WorkflowTests on a virtual clock, with no container; exits 0 only if there is one and all pass')
  .argument('<paths...>', 'files and folders with the tests, or with --failures the workflows')
  .option('--failures', 'need no tests: fail and stop each step in turn, and exit 1 on a finding')
  .option('-p, --parameter <name=value>', 'with --failures, set an argument; may be repeated', repeated)
  .option('--junit <file>', 'also write the results there, as JUnit XML')
  .addOption(config())
  .addOption(runtime())
  .addOption(output())
  .action(async (paths, options) =>
    options.failures
      ? (await import('./test/failures')).failuresCommand(paths, options)
      : (await import('./test')).testCommand(paths, options),
  );

headway
  .command('schema')
  .description('print a JSON Schema of the manifests and WorkflowTests, for an editor')
  .action(async () => {
    const { jsonSchema } = await import('@/lib/language/validate/json-schema');
    console.log(JSON.stringify(jsonSchema(), null, 2));
  });

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await headway.parseAsync();
} catch (error) {
  console.error(isHeadwayError(error) ? `headway: ${error.message}` : error);
  process.exit(1);
}
