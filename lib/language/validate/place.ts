import { LanguageError } from '../errors';
import type { Budget } from '../expr/budget';
import { type Fault, formatPath, type Path } from '../fault';
import { LIMITS } from '../limits';

export type Severity = Fault['severity'];
/** A message that is costly to write, as a suggestion is, is only written if there is room for it. */
export type Message = string | (() => string);

/** The steps of checking each of these. A step takes about as long as one of an expression. */
export const CHECK_STEPS = {
  value: 8,
  tag: 40,
  call: 70,
  template: 250,
  sourceCharacter: 4,
  mergedValue: 5,
  candidate: 20,
} as const;
/** A suggestion looks through the manifest's names, up to a bound. */
const MOST_MESSAGE_STEPS = 30_000;

interface Sink {
  readonly budget: Budget;
  hasRoom(severity: Severity): boolean;
  add(fault: Fault): void;
  disregard?(path: Path): void;
}

/** The faults of one manifest, each once. */
export class Report implements Sink {
  readonly faults: Fault[] = [];
  private readonly seen = new Set<string>();
  private readonly misshapen = new Set<string>();
  private readonly counts = { error: 0, warning: 0 };

  constructor(readonly budget: Budget) {}

  hasRoom(severity: Severity): boolean {
    return this.counts[severity] < LIMITS.faults;
  }

  add(fault: Fault): void {
    const key = JSON.stringify([fault.path, fault.message]);
    if (this.seen.has(key) || this.followsFromShape(fault.path)) return;
    this.seen.add(key);
    this.counts[fault.severity] += 1;
    this.faults.push(fault);
  }

  /** Later checks see a blank where a value had the wrong type. What they say of that blank would only confuse. */
  disregard(path: Path): void {
    this.misshapen.add(JSON.stringify(path));
  }

  private followsFromShape(path: Path): boolean {
    return path.some((_, index) => this.misshapen.has(JSON.stringify(path.slice(0, index + 1))));
  }
}

/** A spot in a manifest, where faults can be reported. */
export class Place {
  constructor(
    private readonly sink: Sink,
    private readonly parent?: Place,
    private readonly keys: Path = [],
  ) {}

  get path(): Path {
    return [...(this.parent?.path ?? []), ...this.keys];
  }

  get budget(): Budget {
    return this.sink.budget;
  }

  /** Throws once the manifest has taken all the work that one may. */
  spend(what: keyof typeof CHECK_STEPS, count = 1): void {
    this.budget.spend(CHECK_STEPS[what] * count);
  }

  /** For a source that is about to be parsed. A long one is mostly the text of its strings, or is soon refused. */
  spendOnSource({ length }: string): void {
    this.spend('sourceCharacter', Math.min(length, 3 * LIMITS.expressionTokens) + length / 16);
  }

  in(...keys: Path): Place {
    return new Place(this.sink, this, keys);
  }

  wants(severity: Severity): boolean {
    return this.sink.hasRoom(severity);
  }

  report(severity: Severity, message: Message, excerpt?: string): void {
    if (!this.wants(severity)) return;
    if (typeof message !== 'string') this.budget.spend(Math.min(this.budget.spent / 200, MOST_MESSAGE_STEPS));
    const text = typeof message === 'string' ? message : message();
    this.sink.add({ severity, message: text, path: this.path, ...(excerpt && { excerpt }) });
  }

  error(message: Message): void {
    this.report('error', message);
  }

  /** Nothing more will be said of this value, or of anything in it. */
  disregard(): void {
    if (this.wants('error')) this.sink.disregard?.(this.path);
  }

  warn(message: Message): void {
    this.report('warning', message);
  }

  /** Reports what a parser refuses, and then gives `undefined`. */
  attempt<T>(severity: Severity, parse: () => T, excerpt?: string): T | undefined {
    try {
      return parse();
    } catch (error) {
      if (!(error instanceof LanguageError) || this.budget.isSpent) throw error;
      this.report(severity, error.message, excerpt);
      return undefined;
    }
  }

  /** The same spot, for a part that Argo does not check before it runs: its errors are only warnings. */
  unchecked(): Place {
    const { sink } = this;
    return new Place(
      {
        budget: sink.budget,
        hasRoom: () => sink.hasRoom('warning'),
        add: (fault) => sink.add({ ...fault, severity: 'warning' }),
      },
      this,
    );
  }

  /** The top of another object, whose faults are reported here, where it is referred to. */
  referringTo(title: string): Place {
    return new Place({
      budget: this.budget,
      hasRoom: (severity) => this.wants(severity),
      add: ({ severity, path, message }) => this.report(severity, `in ${title}, at ${formatPath(path)}: ${message}`),
    });
  }

  /** Each element of the list under `key`, with its place. */
  each<T>(key: string, elements: readonly T[] | undefined): [T, Place][] {
    return (elements ?? []).map((element, index) => [element, this.in(key, index)]);
  }
}
