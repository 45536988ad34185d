import { storeOf } from '../../model/artifact-location';
import type { DataTemplate, Template } from '../../model/template';
import type { Place } from './place';
import { checkExpressionAt } from './variables';

export function checkData({ source, transformation }: DataTemplate, { inputs, outputs }: Template, at: Place): void {
  if (source?.artifactPaths && !storeOf(source.artifactPaths)?.fields.bucket) {
    at.in('data', 'source', 'artifactPaths').error(
      'only a bucket can be listed: give s3, gcs, azure, oss or artifactory',
    );
  }
  for (const [{ expression }, place] of at.in('data').each('transformation', transformation)) {
    checkExpressionAt(expression, place.in('expression'));
  }
  const files = [
    ...at.in('inputs').each('artifacts', inputs?.artifacts),
    ...at.in('outputs').each('artifacts', outputs?.artifacts),
    ...at
      .in('outputs')
      .each('parameters', outputs?.parameters)
      .filter(([{ valueFrom }]) => valueFrom),
  ];
  for (const [, place] of files) place.report('warning', 'a data template has no files, so this has no effect');
}
