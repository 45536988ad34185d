import { runsInPod, TEMPLATE_TYPES, type Template, templateType } from '../../model/template';
import { LIMITS } from '../limits';
import { withTemplateDefaults } from '../merge';
import { sizeOf } from '../size';
import type { CallContext } from './calls';
import type { ValidationContext } from './context';
import { checkDag } from './dag';
import { checkLeaf } from './leaf';
import type { Found, Home, TemplateLookup } from './library';
import type { Place } from './place';
import { checkDuration, checkSettings } from './settings';
import { checkSteps } from './steps';
import { checkInputs, checkOutputs, isLeaf } from './values';
import { checkTags, templateVariables, together, type Variables } from './variables';

function checkType(template: Template, at: Place): void {
  const [first, second] = TEMPLATE_TYPES.filter((body) => body in template);
  if (!first) at.error(`a template needs one of ${TEMPLATE_TYPES.join(', ')}`);
  if (second) at.in(second).error(`a template has one type, and this one is already a ${first} template`);
  const misplaced = [
    ...(isLeaf(template) ? [] : (['timeout', 'pendingTimeout'] as const)),
    ...((template.steps ?? template.dag) ? (['activeDeadlineSeconds'] as const) : []),
    ...(runsInPod(template) ? [] : (['resourceClaims'] as const)),
  ];
  for (const field of misplaced) {
    if (template[field] !== undefined && template[field] !== '') {
      at.in(field).error(`a ${templateType(template)} template does not support ${field}`);
    }
  }
}

/** Checks templates as one workflow would run them. */
export class TemplateChecker {
  private readonly effective = new Map<Template, Template>();

  constructor(
    private readonly library: TemplateLookup,
    private readonly defaults: Template | undefined,
    private readonly mode: ValidationContext['mode'],
  ) {}

  withDefaults({ template, home, at }: Found): Template {
    const known = this.effective.get(template);
    if (known) return known;
    at.spend('template');
    at.spend('mergedValue', sizeOf([this.defaults, home.spec.templateDefaults], LIMITS.checkWork).values);
    const merged = withTemplateDefaults(withTemplateDefaults(template, this.defaults), home.spec.templateDefaults);
    this.effective.set(template, merged);
    return merged;
  }

  callContext(home: Home, variables: Variables): CallContext {
    return {
      library: this.library,
      home,
      variables,
      withDefaults: (found) => this.withDefaults(found),
      checkInline: (found, outer) => this.check(found, outer),
    };
  }

  /** `outer` holds the workflow's variables and, for an inline template, those of the step that it stands in. */
  check(found: Found, outer: Variables): void {
    const { template, home, at } = found;
    const variables = together(templateVariables(this.withDefaults(found)), outer);
    checkType(template, at);
    checkInputs(template, at.in('inputs'));
    checkSettings(template, at, this.mode);
    checkDuration(template.memoize?.maxAge, at.in('memoize', 'maxAge'));
    if (template.steps ?? template.dag) {
      const around = this.callContext(home, variables);
      const children = template.dag ? checkDag(template.dag, at.in('dag'), around) : checkSteps(template, at, around);
      checkTags(template.outputs, at.in('outputs'), together(variables, children));
      checkOutputs(template, at.in('outputs'), together(variables, children));
    } else {
      checkLeaf(template, this.withDefaults(found), at);
      checkTags({ ...template, inputs: undefined, resource: undefined }, at, variables);
      // A tag that stays as text in a child workflow's manifest is filled in by the child.
      const startsChild = /kind"?: *"?\w*Workflow/.test(template.resource?.manifest ?? '');
      checkTags(template.resource, startsChild ? at.in('resource').unchecked() : at.in('resource'), variables);
      // A caller's arguments may replace these.
      checkTags(template.inputs, at.in('inputs').unchecked(), variables);
      checkOutputs(template, at.in('outputs'), variables);
    }
  }
}
