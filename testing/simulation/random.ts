import { fnv32a } from '@/lib/model/names';

/** Seeded random numbers. Each purpose has a stream of its own, so that drawing more for one disturbs no other. */
export class Random {
  private state: number;

  constructor(seed: number, purpose: string) {
    this.state = fnv32a(`${seed}/${purpose}`);
  }

  /** From 0 to below 1. A Weyl sequence through a 32-bit mixer. */
  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  bool(probability: number): boolean {
    return this.next() < probability;
  }

  maybe<T>(probability: number, make: () => T): T | undefined {
    return this.bool(probability) ? make() : undefined;
  }

  pick<T>(choices: readonly T[]): T {
    const choice = choices[this.between(0, choices.length - 1)];
    if (choice === undefined) throw new Error('there is nothing to pick from');
    return choice;
  }

  list<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index));
  }
}
