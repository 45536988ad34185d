import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { isRecord } from '@/lib/model/json';
import { stringifyJson } from '@/lib/model/json-text';
import { JSON_FORMS } from './json-forms';
import { ENUMS, entryFields, type Field, MESSAGES } from './schema';

/** From the JSON of the REST API to protobuf. What the message has no place for is left out. */
export function encode(type: string, json: unknown): Buffer {
  const writer = new BinaryWriter();
  writeMessage(writer, type, json);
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
