import { RUN_PHASES } from '../../../model/phases';
import { NOT_RUN, STEP_TEXTS } from '../../../model/workflow-test';
import type { Fields, Shape } from '../shape';
import { manifestOf } from './kubernetes';
import {
  all,
  anything,
  bool,
  either,
  int,
  intOrText,
  listOf,
  mapOf,
  object,
  oneOf,
  required,
  text,
  texts,
} from './terms';

const REPLY_FIELDS: Fields = {
  duration: intOrText,
  ...all(int, 'exitCode statusCode'),
  ...all(bool, 'approve real'),
  error: text,
  result: anything,
  parameters: mapOf(anything),
  artifacts: mapOf(text),
};

const stub = object({ ...all(text, 'template step'), ...REPLY_FIELDS, attempts: listOf(object(REPLY_FIELDS)) });

const scalar: Shape = { kind: 'scalar' };
const pattern = object(all(text, 'contains matches'));
const expectedText = either(scalar, pattern);
const expectedDuration = either(intOrText, object(all(intOrText, 'atLeast atMost')));
const stepPhase = oneOf(...RUN_PHASES, 'Skipped', 'Omitted', NOT_RUN);

const expectedStep = object({
  phase: stepPhase,
  attempts: int,
  elapsed: expectedDuration,
  cached: bool,
  ...all(expectedText, ['message', 'result', ...STEP_TEXTS].join(' ')),
  ...all(mapOf(expectedText), 'inputs outputs env'),
  command: either(scalar, pattern, listOf(expectedText)),
});

const expected = object({
  phase: oneOf(...RUN_PHASES),
  message: expectedText,
  elapsed: expectedDuration,
  outputs: mapOf(expectedText),
  steps: mapOf(either(stepPhase, expectedStep)),
  order: texts,
});

export const workflowTest: Shape = manifestOf({
  spec: required(
    object({
      files: texts,
      ...all(text, 'workflow entrypoint startTime'),
      parameters: mapOf(anything),
      ...all(intOrText, 'stopAfter terminateAfter'),
      stubs: listOf(stub),
      expect: required(expected),
    }),
  ),
});
