// The validator's table as a JSON Schema, for editors. The rules that span fields stay with `headway lint`.
import { getOrInsert } from '../../base/maps';
import type { JsonObject } from '../../model/json';
import { apiVersionOf, SHAPES } from './schema/kinds';
import { type Fields, QUANTITY, type Shape } from './shape';

const TYPES = {
  text: ['string'],
  int: ['integer'],
  number: ['number'],
  bool: ['boolean'],
  intOrText: ['integer', 'string'],
  quantity: ['number', 'string'],
  scalar: ['string', 'number', 'boolean'],
  list: ['array'],
  map: ['object'],
  object: ['object'],
} as const;

/** What the validator lets stand in place of a choice. */
const EMPTY_OR_TAGGED = { type: ['string', 'null'], pattern: '^$|\\{\\{' };

class SchemaWriter {
  readonly definitions: Record<string, JsonObject> = {};
  /** Templates hold templates, so each kind of object is defined once: whole, and as defaults with nothing required. */
  private readonly whole = new Map<() => Fields, string>();
  private readonly partial = new Map<() => Fields, string>();

  /** As in Kubernetes, null counts as leaving a field out. */
  schemaOf(shape: Shape, name: string, isPartial = false): JsonObject {
    if (shape.kind === 'any') return {};
    if (shape.kind === 'either') return { anyOf: shape.forms.map((form) => this.schemaOf(form, name, isPartial)) };
    const type = [...TYPES[shape.kind], 'null'];
    switch (shape.kind) {
      case 'list':
        return { type, items: this.schemaOf(shape.of, name, isPartial) };
      case 'map':
        return { type, additionalProperties: this.schemaOf(shape.of, name, isPartial) };
      case 'object':
        return { allOf: [{ $ref: `#/definitions/${this.define(shape.fields, name, isPartial || !!shape.partial)}` }] };
      case 'quantity':
        return { type, pattern: QUANTITY.source };
      default:
        return shape.choices ? { anyOf: [{ enum: [...shape.choices] }, EMPTY_OR_TAGGED] } : { type };
    }
  }

  private define(fieldsOf: () => Fields, name: string, isPartial: boolean): string {
    const names = isPartial ? this.partial : this.whole;
    const isNew = !names.has(fieldsOf);
    const key = getOrInsert(names, fieldsOf, () => `${name}-${this.whole.size + this.partial.size}`);
    if (!isNew) return key;
    const fields = Object.entries(fieldsOf());
    this.definitions[key] = {
      type: ['object', 'null'],
      properties: Object.fromEntries(fields.map(([field, shape]) => [field, this.fieldOf(shape, field, isPartial)])),
      required: isPartial ? [] : fields.filter(([, shape]) => shape.required).map(([field]) => field),
      additionalProperties: false,
    };
    return key;
  }

  private fieldOf(shape: Shape, name: string, isPartial: boolean): JsonObject {
    return {
      ...this.schemaOf(shape, name, isPartial),
      ...(shape.ignored && { description: `Note: ${shape.ignored.reason}.` }),
      // yaml-language-server shows this as a warning.
      ...(shape.unsupported && { deprecationMessage: `Headway does not support ${shape.unsupported}.` }),
    };
  }
}

/** Objects of other kinds pass, since they often share a file with ours. */
export function jsonSchema(): JsonObject {
  const writer = new SchemaWriter();
  const byKind = Object.entries(SHAPES).map(([kind, shape]) => ({
    if: { type: 'object', properties: { kind: { const: kind } }, required: ['kind'] },
    // oxlint-disable-next-line unicorn/no-thenable -- it is JSON Schema's keyword
    then: { ...writer.schemaOf(shape, kind), properties: { apiVersion: { const: apiVersionOf(kind) } } },
  }));
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Manifests for Headway',
    properties: { kind: { anyOf: [{ enum: Object.keys(SHAPES) }, { type: 'string' }] } },
    allOf: byKind,
    definitions: writer.definitions,
  };
}
