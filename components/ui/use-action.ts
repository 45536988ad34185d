import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { useRef } from 'react';
import { NoReplyError } from './api';
import { toast } from './toast';

/** An answer can come between the two clicks of a double click. */
const DOUBLE_CLICK_MS = 500;

export type GuardedMutation<Input, Answer> = Omit<UseMutationResult<Answer, Error, Input>, 'mutate'> & {
  readonly start: (input: Input) => void;
};

interface ActionOptions<Answer> {
  readonly onSuccess?: (answer: Answer) => void;
  /** The title of a toast, for an action that has no place of its own to show an error. */
  readonly failure?: string;
}

/** A mutation that a double click starts once. */
export function useAction<Answer, Input = void>(
  act: (input: Input) => Promise<Answer>,
  { onSuccess, failure }: ActionOptions<Answer> = {},
): GuardedMutation<Input, Answer> {
  const startedMs = useRef(Number.NEGATIVE_INFINITY);
  const mutation = useMutation({
    mutationFn: act,
    onSuccess,
    onError: (error) =>
      failure &&
      toast(error instanceof NoReplyError ? NoReplyError.title : failure, { description: error.message, failed: true }),
  });
  function start(input: Input): void {
    if (mutation.isPending || performance.now() - startedMs.current < DOUBLE_CLICK_MS) return;
    startedMs.current = performance.now();
    mutation.mutate(input);
  }
  function reset(): void {
    startedMs.current = Number.NEGATIVE_INFINITY;
    mutation.reset();
  }
  return { ...mutation, start, reset };
}
