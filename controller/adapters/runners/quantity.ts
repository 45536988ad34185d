import { availableParallelism, totalmem } from 'node:os';
import type { JsonObject } from '@/lib/model/json';
import type { IntOrString, Resources } from '@/lib/model/pod';

const DECIMAL = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

/** A Kubernetes quantity, such as `500m` or `1.5Gi`, in cores or bytes. */
export function parseQuantity(quantity: IntOrString): number {
  const [, digits, suffix = ''] = /^\+?(\d+\.?\d*|\.\d+)(.*)$/.exec(String(quantity)) ?? [];
  if (digits !== undefined) {
    if (BINARY.includes(suffix)) return Number(digits) * 1024 ** BINARY.indexOf(suffix);
    if (DECIMAL.includes(suffix)) return Number(`${digits}e${3 * (DECIMAL.indexOf(suffix) - DECIMAL.indexOf(''))}`);
    if (/^e[-+]?\d+$/i.test(suffix)) return Number(digits + suffix);
  }
  throw new Error(`"${quantity}" is not a quantity`);
}

/** The value of a `resourceFieldRef`. A limit that is not set is what the machine has. */
export function resourceFieldOf(resources: Resources | undefined, { resource, divisor }: JsonObject): string {
  const [, side, name = ''] =
    /^(limits|requests)\.(cpu|memory)$/.exec(typeof resource === 'string' ? resource : '') ?? [];
  if (!side) throw new Error(`resourceFieldRef ${JSON.stringify(resource)} is not available in local mode`);
  const limit = resources?.limits?.[name];
  const machine = name === 'cpu' ? availableParallelism() : totalmem();
  const amount = side === 'limits' ? (limit ?? machine) : (resources?.requests?.[name] ?? limit ?? 0);
  const unit = typeof divisor === 'string' || typeof divisor === 'number' ? parseQuantity(divisor) || 1 : 1;
  // Twelve digits drop the noise of binary fractions, which rounding up would turn into one more.
  return String(Math.ceil(Number((parseQuantity(amount) / unit).toPrecision(12))));
}
