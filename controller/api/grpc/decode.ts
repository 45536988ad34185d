import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { LIMITS } from '@/lib/language/limits';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { parseNumber } from '@/lib/model/json-text';
import { type Fields, JSON_FORMS } from './json-forms';
import { ENUMS, entryFields, type Field, MESSAGES } from './schema';

/** From protobuf to the JSON that Go would write for the same value, and so the REST API would be sent. */
export function decode(type: string, bytes: Uint8Array): unknown {
  try {
    return new Decoder().message(type, bytes, 0);
  } catch (error) {
    throw isHeadwayError(error)
      ? error
      : new HeadwayError('Invalid', `the request is not a ${type}: ${messageOf(error)}`);
  }
}

class Decoder {
  private values = 0;

  message(type: string, bytes: Uint8Array, depth: number): unknown {
    const fields = this.fields(type, MESSAGES.get(type) ?? new Map(), bytes, depth);
    const form = JSON_FORMS.get(type);
    return form ? form.toJson(fields) : fields;
  }

  private fields(type: string, known: ReadonlyMap<number, Field>, bytes: Uint8Array, depth: number): Fields {
    if (depth > LIMITS.nesting) {
      throw new HeadwayError('Invalid', `the request is nested more than ${LIMITS.nesting} levels deep`);
    }
    const json: Fields = {};
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len; ) {
      const [number, wireType] = reader.tag();
      const field = known.get(number);
      if (field) this.read(json, field, reader, wireType, depth + 1);
      // A client of another release may send a field that matters, such as a lock, and it must not vanish.
      else if (!isZero(reader, wireType, depth)) {
        throw new HeadwayError(
          'Invalid',
          `${type} has no field number ${number} in Argo v4.1; use a client of that release`,
        );
      }
    }
    return json;
  }

  private read(json: Fields, field: Field, reader: BinaryReader, wireType: WireType, depth: number): void {
    const { name, type, shape } = field;
    const isVarint = shape !== '{}' && type !== 'string' && type !== 'bytes' && !MESSAGES.has(type);
    if (isVarint && shape === '[]' && wireType === WireType.LengthDelimited) {
      const packed = new BinaryReader(reader.bytes());
      while (packed.pos < packed.len) this.read(json, field, packed, WireType.Varint, depth);
      return;
    }
    if (wireType !== (isVarint ? WireType.Varint : WireType.LengthDelimited))
      throw new Error(`${name} is not a ${type}`);
    if (shape === '{}')
      return this.readEntry((json[name] ??= Object.create(null)) as Fields, field, reader.bytes(), depth);
    const value = isVarint ? varintOf(type, reader) : this.delimited(type, reader.bytes(), depth);
    if (shape === '[]') ((json[name] ??= []) as unknown[]).push(value);
    else if (!name) Object.assign(json, value);
    // Go writes every field that is not a pointer, set or not.
    else if (value !== undefined && (value || shape === '*' || MESSAGES.has(type))) json[name] = value;
    else return;
    if (++this.values > LIMITS.requestValues) {
      throw new HeadwayError('TooLarge', `the request has more than ${LIMITS.requestValues} values`);
    }
  }

  private readEntry(map: Fields, field: Field, bytes: Uint8Array, depth: number): void {
    const known = new Map(entryFields(field).map((each) => [each.number, each]));
    const { key = '', value = field.type === 'string' ? '' : null } = this.fields(field.name, known, bytes, depth);
    map[key as string] = value;
  }

  private delimited(type: string, bytes: Uint8Array, depth: number): unknown {
    if (MESSAGES.has(type)) return this.message(type, bytes, depth);
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(type === 'bytes' ? 'base64' : 'utf8');
  }
}

function varintOf(type: string, reader: BinaryReader): unknown {
  if (type === 'bool') return reader.bool();
  if (type === 'int64' || type === 'uint64') return parseNumber(String(reader[type]()));
  const number = reader.int32();
  return Object.entries(ENUMS.get(type) ?? {}).find(([, value]) => value === number)?.[0] ?? number;
}

/** Reads a field of unknown type, and says whether it is zero, empty, or a message of such fields. */
function isZero(reader: BinaryReader, wireType: WireType, depth: number): boolean {
  if (wireType !== WireType.LengthDelimited) return reader.skip(wireType).every((byte) => byte === 0);
  const inner = new BinaryReader(reader.bytes());
  try {
    while (inner.pos < inner.len) if (depth > LIMITS.nesting || !isZero(inner, inner.tag()[1], depth + 1)) return false;
    return true;
  } catch {
    return false;
  }
}
