// The methods of Go's time.Time and time.Duration.
import { HOUR_NS, MILLISECOND_NS, MINUTE_NS, SECOND_NS } from '../../duration';
import { LanguageError } from '../../errors';
import { formatTime } from '../../time-layout';
import { type Civil, civilOf, instantOf, YEAR_ONE_NS, zoneNamed } from '../../time-zone';
import { compare, Duration, display, Time, typeName, type Value } from '../value';
import { type Builtin, count, duration, type FunctionTable, fn, text, time } from './signature';

export function floorTo(ns: bigint, step: bigint): bigint {
  return step <= 0n ? ns : ns - (((ns % step) + step) % step);
}

function timeMethods(self: Time): FunctionTable {
  const moved = (ns: bigint): Time => new Time({ ns, zone: self.zone });
  const field = (name: Exclude<keyof Civil, 'zoneName'>): Builtin => fn([], () => BigInt(civilOf(self)[name]));
  const sinceEpoch = (unit: bigint): Builtin => fn([], () => floorTo(self.ns, unit) / unit);
  const truncated = (ns: bigint, step: bigint): Time => moved(floorTo(ns - YEAR_ONE_NS, step) + YEAR_ONE_NS);
  return {
    Year: field('year'),
    Month: field('month'),
    Day: field('day'),
    Hour: field('hour'),
    Minute: field('minute'),
    Second: field('second'),
    Nanosecond: field('nanosecond'),
    Weekday: field('weekday'),
    YearDay: field('yearDay'),
    Unix: sinceEpoch(SECOND_NS),
    UnixMilli: sinceEpoch(MILLISECOND_NS),
    UnixMicro: sinceEpoch(1000n),
    UnixNano: sinceEpoch(1n),
    Format: fn([text], (layout) => formatTime(layout, self)),
    String: fn([], () => display(self)),
    IsZero: fn([], () => self.ns === YEAR_ONE_NS),
    Add: fn([duration], ({ ns }) => moved(self.ns + ns)),
    Sub: fn([time], ({ ns }) => new Duration(self.ns - ns)),
    AddDate: fn([count, count, count], (years, months, days) => {
      const now = civilOf(self);
      const then = { ...now, year: now.year + years, month: now.month + months, day: now.day + days };
      return new Time(instantOf(then, self.zone));
    }),
    Before: fn([time], ({ ns }) => self.ns < ns),
    After: fn([time], ({ ns }) => self.ns > ns),
    Equal: fn([time], ({ ns }) => self.ns === ns),
    Compare: fn([time], (other) => BigInt(compare(self, other))),
    Truncate: fn([duration], ({ ns }) => truncated(self.ns, ns)),
    Round: fn([duration], ({ ns }) => (ns > 0n ? truncated(self.ns + ns / 2n, ns) : self)),
    UTC: fn([], () => new Time({ ns: self.ns, zone: 'UTC' })),
    Local: fn([], () => new Time({ ns: self.ns, zone: 'UTC' })),
    In: fn([text], (zone) => new Time({ ns: self.ns, zone: zoneNamed(zone) })),
  };
}

function durationMethods(self: Duration): FunctionTable {
  const sign = self.ns < 0n ? -1n : 1n;
  const size = self.ns * sign;
  const inUnits = (unit: bigint): Builtin => fn([], () => Number(self.ns) / Number(unit));
  return {
    Hours: inUnits(HOUR_NS),
    Minutes: inUnits(MINUTE_NS),
    Seconds: inUnits(SECOND_NS),
    Milliseconds: fn([], () => self.ns / MILLISECOND_NS),
    Microseconds: fn([], () => self.ns / 1000n),
    Nanoseconds: fn([], () => self.ns),
    String: fn([], () => display(self)),
    Abs: fn([], () => new Duration(size)),
    Truncate: fn([duration], ({ ns }) => new Duration(sign * floorTo(size, ns))),
    Round: fn([duration], ({ ns }) => (ns > 0n ? new Duration(sign * floorTo(size + ns / 2n, ns)) : self)),
  };
}

function methodsOf(receiver: Value): FunctionTable {
  if (receiver instanceof Time) return timeMethods(receiver);
  return receiver instanceof Duration ? durationMethods(receiver) : {};
}

export function methodNamed(receiver: Value, name: string): Builtin {
  const methods = methodsOf(receiver);
  const method = Object.hasOwn(methods, name) ? methods[name] : undefined;
  if (!method) throw new LanguageError(`${typeName(receiver)} has no method ${name}()`);
  return method;
}
