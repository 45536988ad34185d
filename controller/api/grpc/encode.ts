import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { isSmall } from '@/controller/base/large-json';
import { type Work } from '@/lib/base/work';
import { isRecord } from '@/lib/model/json';
import { stringifyJson } from '@/lib/model/json-text';
import { JSON_FORMS } from './json-forms';
import { ENUMS, entryFields, type Field, MESSAGES } from './schema';

/** From the JSON of the REST API to protobuf. What the message has no place for is left out. */
export function encode(type: string, json: unknown): Buffer {
  return written((writer) => writeMessage(writer, type, json));
}

/** `encode`, for a message of any size: a large one is put together from its members. */
export function* encoding(type: string, json: unknown): Work<Buffer> {
  if (isSmall(json) || JSON_FORMS.has(type) || !isRecord(json)) return encode(type, json);
  yield;
  const parts: Buffer[] = [];
  for (const field of MESSAGES.get(type)?.values() ?? []) {
    const value = field.name ? json[field.name] : json;
    if (value == null) continue;
    if (field.shape === '{}') {
      const [keyField, valueField] = entryFields(field);
      const map = isRecord(value) ? value : {};
      for (const key of Object.keys(map)) {
        if (map[key] === undefined) continue;
        parts.push(delimited(field, [yield* encodingValue(keyField, key), yield* encodingValue(valueField, map[key])]));
      }
    } else if (field.shape !== '[]') parts.push(yield* encodingValue(field, value));
    else if (Array.isArray(value)) for (const item of value) parts.push(yield* encodingValue(field, item));
  }
  return Buffer.concat(parts);
}

function* encodingValue(field: Field, value: unknown): Work<Buffer> {
  yield;
  if (!MESSAGES.has(field.type)) return written((writer) => writeValue(writer, field, value));
  return delimited(field, [yield* encoding(field.type, value)]);
}

function delimited({ number }: Field, parts: readonly Buffer[]): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat([written((writer) => writer.tag(number, WireType.LengthDelimited).uint32(length)), ...parts]);
}

function written(write: (writer: BinaryWriter) => unknown): Buffer {
  const writer = new BinaryWriter();
  write(writer);
  const { buffer, byteOffset, byteLength } = writer.finish();
  return Buffer.from(buffer, byteOffset, byteLength);
}

function writeMessage(writer: BinaryWriter, type: string, json: unknown): void {
  const values = JSON_FORMS.get(type)?.toFields(json) ?? json;
  if (!isRecord(values)) return;
  for (const field of MESSAGES.get(type)?.values() ?? []) {
    const value = field.name ? values[field.name] : values;
    if (value == null) continue;
    if (field.shape === '{}') writeMap(writer, field, value);
    else if (field.shape !== '[]') writeValue(writer, field, value);
    else if (Array.isArray(value)) for (const item of value) writeValue(writer, field, item);
  }
}

function writeMap(writer: BinaryWriter, field: Field, map: unknown): void {
  const [keyField, valueField] = entryFields(field);
  for (const [key, value] of Object.entries(isRecord(map) ? map : {})) {
    if (value === undefined) continue;
    writer.tag(field.number, WireType.LengthDelimited).fork();
    writeValue(writer, keyField, key);
    writeValue(writer, valueField, value);
    writer.join();
  }
}

function writeValue(writer: BinaryWriter, { number, type }: Field, value: unknown): void {
  if (MESSAGES.has(type)) {
    writeMessage(writer.tag(number, WireType.LengthDelimited).fork(), type, value);
    writer.join();
  } else if (type === 'string') {
    // A manifest may give a parameter a number or a boolean, which Go holds as text.
    writer.tag(number, WireType.LengthDelimited).string(textOf(value));
  } else if (type === 'bytes') {
    writer.tag(number, WireType.LengthDelimited).bytes(Buffer.from(String(value), 'base64'));
  } else {
    const digits = String(typeof value === 'boolean' ? Number(value) : (ENUMS.get(type)?.[String(value)] ?? value));
    if (/^-?\d+$/.test(digits)) writer.tag(number, WireType.Varint).uint64(BigInt.asUintN(64, BigInt(digits)));
  }
}

function textOf(value: unknown): string {
  if (value === null) return '';
  return typeof value === 'string' ? value : stringifyJson(value);
}
