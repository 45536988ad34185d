// Writes the plain manifests from the chart, and the chart's copy of the CRDs: `npm run manifests [-- --check]`.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import yaml from 'js-yaml';

const CHART_CRDS = 'deploy/chart/files/crds';
const BY_HAND = 'kustomization.yaml';
/** The kustomizations name the namespace, and generate a ConfigMap whose name changes with its content. */
const LEFT_TO_KUSTOMIZE = { file: 'config.yaml', keys: ['namespace', 'annotations'] };

type Files = Map<string, string>;

function header(source: string): string {
  return `# Made from ${source} by \`npm run manifests\`. Do not edit.\n`;
}

function plainText(document: string): string {
  const text = JSON.stringify(yaml.load(document), (key, value) =>
    LEFT_TO_KUSTOMIZE.keys.includes(key) ? undefined : value,
  );
  const object: { rules?: unknown } = JSON.parse(text);
  return yaml.dump(object, { flowLevel: object.rules ? 3 : 7, lineWidth: -1 });
}

/** By the name of the template that gave them. */
function render(mode: string): Files {
  const args = [
    'template',
    'headway',
    'deploy/chart',
    '--kube-version=1.34.0',
    '--namespace=argo',
    `--set=mode=${mode}`,
  ];
  const files: Files = new Map();
  for (const document of execFileSync('helm', args, { encoding: 'utf8' }).split(/^---$/m)) {
    const name = /^# Source: headway\/templates\/(.+)$/m.exec(document)?.[1];
    if (!name || name === LEFT_TO_KUSTOMIZE.file) continue;
    const before = files.has(name) ? `${files.get(name)}---\n` : header(`deploy/chart/templates/${name}`);
    files.set(name, before + plainText(document));
  }
  return files;
}

/** By folder. */
function wantedFiles(): Record<string, Files> {
  const [cluster, attach] = [render('cluster'), render('attach')];
  const base = new Map([...cluster].filter(([name, text]) => attach.get(name) === text));
  const own = (files: Files): Files => new Map([...files].filter(([name]) => !base.has(name)));
  const crds = [...filesIn('deploy/crds')].map(([name, text]) => [name, header(`deploy/crds/${name}`) + text] as const);
  return {
    'deploy/base': base,
    'deploy/cluster': own(cluster),
    'deploy/attach': own(attach),
    [CHART_CRDS]: new Map(crds),
  };
}

function filesIn(folder: string): Files {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name !== BY_HAND) : [];
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

const { values } = parseArgs({ options: { check: { type: 'boolean' } } });
for (const [folder, wanted] of Object.entries(wantedFiles())) {
  const found = filesIn(folder);
  for (const name of new Set([...wanted.keys(), ...found.keys()])) {
    const [path, text] = [join(folder, name), wanted.get(name)];
    if (text === found.get(name)) continue;
    if (values.check) {
      console.error(
        `${path} is out of date. Make changes in deploy/chart or deploy/crds, and run \`npm run manifests\`.`,
      );
      process.exitCode = 1;
    } else if (text === undefined) rmSync(path);
    else {
      mkdirSync(folder, { recursive: true });
      writeFileSync(path, text);
    }
  }
}
