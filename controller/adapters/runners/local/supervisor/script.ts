import { MAX_RESULT_BYTES } from '@/controller/ports/runner';

export const LOG_LIMIT_BYTES = 1024 ** 3;
/** Holds the script, which keeps it out of the process list. The supervisor's own processes have it; the step's do not. */
export const PLUMBING_VARIABLE = 'HEADWAY_SUPERVISOR';
/** In the environment of all of a step's processes, which finds those that left its session. */
export const TREE_VARIABLE = 'HEADWAY_STEP';

const ULIMIT_BLOCK_BYTES = 512;

/**
 * The supervisor: a POSIX shell that outlives the server. Its arguments are the journal, the log, a file for standard
 * output or nothing, the boot id, the PATH for its own tools, and then the command.
 *
 * Creating the journal claims the work, so of two supervisors only one runs it. Output goes through a pipe because
 * `> /dev/stderr` would truncate a file. Past the size limit, or on a full disk, the pipe is drained and the step goes on.
 */
export const SUPERVISOR_SCRIPT = `
trap : TERM
headway_journal=$1 headway_log=$2 headway_stdout=$3 headway_boot=$4 headway_path=$5
shift 5
read -r headway_self </proc/$$/stat || headway_self=$(PATH=$headway_path LC_ALL=C TZ=UTC0 ps -o lstart= -p $$)
set -C
printf 'claim %s %s %s\\n' $$ "$headway_boot" "$headway_self" >"$headway_journal" || exit 1
set +C
run() {
  trap : TERM
  (unset ${PLUMBING_VARIABLE}; exec "$@" 2>&4 4>&-)
  echo "exit $?" >>"$headway_journal"
}
capture() {
  trap '' TERM
  PATH=$headway_path
  tee /dev/fd/4 | tail -c ${MAX_RESULT_BYTES + 2} >"$headway_stdout" || echo lost >>"$headway_journal"
}
keep() {
  trap '' TERM XFSZ
  PATH=$headway_path
  ulimit -f ${LOG_LIMIT_BYTES / ULIMIT_BLOCK_BYTES}
  cat >>"$headway_log" || { echo cut >>"$headway_journal"; cat >/dev/null; }
}
if [ -n "$headway_stdout" ]; then
  { trap : TERM; run "$@" | capture; } 4>&1 | keep
else
  run "$@" 4>&1 | keep
fi
`;
