// Writes controller/api/grpc/table.json: `tsx scripts/grpc-table.ts ARGO K8S_API K8S_APIMACHINERY`, each the folder of
// a Go module. Numbers and types come from the .proto files, and JSON names from the tags of the Go structs beside them.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import protobuf, { type Enum, type Field, type Method, type Service, type Type } from 'protobufjs';

const TABLE = 'controller/api/grpc/table.json';
const PACKAGES = 'clusterworkflowtemplate cronworkflow event info sync workflow workflowarchive workflowtemplate';
/** Usage tracking for Argo's own UI, which has no route here. */
const UNSERVED = ['CollectEvent'];
const UNTAGGED = ['Time', 'MicroTime', 'Quantity'];
const SCALARS = ['string', 'bytes', 'bool', 'int32', 'int64', 'uint64'];

const folders = process.argv.slice(2);
const [argo] = folders;
if (!argo) throw new Error('name the folders of argo-workflows, k8s.io/api and k8s.io/apimachinery');

const read = (...path: string[]): string => readFileSync(join(...path), 'utf8');
const filesIn = (folder: string, name: RegExp): string[] =>
  readdirSync(folder).flatMap((file) => (name.test(file) ? join(folder, file) : []));
const modules = folders.map((folder) => ({ folder, name: /^module (\S+)/m.exec(read(folder, 'go.mod'))?.[1] }));

const root = new protobuf.Root();
root.resolvePath = (origin, target) => {
  const module = modules.find(({ name }) => target.startsWith(`${name}/`));
  if (module) return join(module.folder, target.slice(module.name?.length));
  return origin ? null : target;
};
const entries = PACKAGES.split(' ').flatMap((name) => filesIn(join(argo, 'pkg/apiclient', name), /\.proto$/));
root.loadSync(entries, { keepCase: true }).resolveAll();

const goSources = new Map<string, string>();
const messages = new Map<string, string>();
const enums = new Map<string, Enum['values']>();
const fullNames = new Map<string, string>();

function goStructOf({ filename, name }: Type): string[] {
  const folder = dirname(filename ?? '');
  const files = (): string[] => filesIn(folder, /(?<!_test)\.go$/).map((file) => read(file));
  const source = goSources.get(folder) ?? files().join('\n');
  goSources.set(folder, source);
  const body = new RegExp(`^type ${name} struct \\{$(.*?)^\\}`, 'ms').exec(source)?.[1] ?? '';
  return body.split('\n').filter((line) => !line.trim().startsWith('//'));
}

function describeField(field: Field, struct: readonly string[]): string {
  const line = struct.find((each) => new RegExp(`protobuf:"\\w+,${field.id}[,"]`).test(each)) ?? '';
  // A type that writes its own JSON has no tags to go by.
  const [tag = '-', ...options] = /json:"([^"]*)"/.exec(line)?.[1]?.split(',') ?? [];
  const name = tag === '-' ? field.name : tag;
  if (!line && !UNTAGGED.includes(field.parent?.name ?? '')) throw new Error(`${field.fullName} has no Go tag`);
  const type = field.resolvedType ? nameOf(field.resolvedType) : field.type;
  const isScalar = !(field.resolvedType instanceof protobuf.Type);
  if (!field.resolvedType && !SCALARS.includes(type)) throw new Error(`${field.fullName}: the codec has no ${type}`);
  if (field instanceof protobuf.MapField && field.keyType !== 'string') throw new Error(`${field.fullName}: not text`);
  const keepsZero = isScalar && (/^\s*\w+\s+\*/.test(line) || !options.includes('omitempty'));
  const shape = field.map ? '{}' : field.repeated ? '[]' : keepsZero ? '*' : '';
  return `${field.id}:${name}:${shape}${type}`;
}

/** Also adds the type to the table, with all that it leads to. */
function nameOf(type: Type | Enum): string {
  const name = type.fullName.startsWith('.k8s.') ? `k8s.${type.name}` : type.name;
  if (fullNames.get(name) === type.fullName) return name;
  if (fullNames.has(name)) throw new Error(`two types are named ${name}`);
  fullNames.set(name, type.fullName);
  if (type instanceof protobuf.Enum) enums.set(name, { ...type.values });
  else {
    const struct = goStructOf(type);
    messages.set(name, type.fieldsArray.map((field) => describeField(field, struct)).join(' '));
  }
  return name;
}

function describeMethod({ name, options = {}, resolvedRequestType, resolvedResponseType, ...method }: Method): string {
  const option = (key: string): string | undefined => options[`(google.api.http).${key}`];
  const verb = ['get', 'post', 'put', 'delete'].find(option);
  if (!verb || !resolvedRequestType || !resolvedResponseType) throw new Error(`${name} has no route`);
  const reply = (method.responseStream ? '[]' : '') + nameOf(resolvedResponseType);
  return [nameOf(resolvedRequestType), reply, verb.toUpperCase(), option(verb), option('body') ?? ''].join(' ').trim();
}

const methods = PACKAGES.split(' ')
  .flatMap((name) => (root.get(name) as protobuf.Namespace).nestedArray)
  .filter((each): each is Service => each instanceof protobuf.Service)
  .flatMap(({ fullName, methodsArray }) =>
    methodsArray
      .filter(({ name }) => !UNSERVED.includes(name))
      .map((method): [string, string] => [`/${fullName.slice(1)}/${method.name}`, describeMethod(method)]),
  );
const sorted = <T>(rows: Iterable<[string, T]>): object =>
  Object.fromEntries([...rows].sort(([a], [b]) => (a < b ? -1 : 1)));
const table = { methods: sorted(methods), enums: sorted(enums), messages: sorted(messages) };
writeFileSync(TABLE, `${JSON.stringify(table, null, 2)}\n`);
