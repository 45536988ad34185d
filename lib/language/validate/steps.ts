import type { Template } from '../../model/template';
import { quoted } from '../errors';
import { type CallContext, checkCall, hasHooks, Siblings } from './calls';
import { callsIn } from './library';
import { checkNames, FIELD_NAME } from './names';
import type { Place } from './place';
import type { Variables } from './variables';

/** Gives the variables that the template's outputs can read. */
export function checkSteps(template: Template, at: Place, around: CallContext): Variables {
  const steps = callsIn(template, at);
  const groups = (template.steps ?? []).flatMap((group, index) => group.map(() => index));
  const siblings = new Siblings('steps', steps, around);
  checkNames(steps, FIELD_NAME);

  for (const [index, [step, place]] of steps.entries()) {
    const isLater = (name: string): boolean => {
      const producer = siblings.indexOf(name) ?? -1;
      return producer > index || (producer === index && !hasHooks(step) && !name.endsWith('.status'));
    };
    const earlier: Variables = {
      has(name, reader) {
        if (isLater(name) || !siblings.has(name, reader)) return false;
        const producer = siblings.indexOf(name) ?? index;
        if (producer !== index && groups[producer] === groups[index]) {
          reader.warn(`${quoted(name)} comes from a step that runs at the same time; move it to an earlier group`);
        }
        return true;
      },
      near: (name) => (isLater(name) ? [] : siblings.near(name)),
      whyNot: (name) => (isLater(name) ? 'that step has not run by then' : siblings.whyNot(name)),
    };
    checkCall(step, place, earlier, around);
  }
  return siblings;
}
