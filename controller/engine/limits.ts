/** Far above real use; it is what ends a loop or a retry that would otherwise fill the memory. */
export const MAX_NODES = 250_000;
/** Of templates inside templates, as in Argo. */
export const MAX_DEPTH = 100;
export const TOO_DEEP = `Maximum recursion depth exceeded: templates may nest ${MAX_DEPTH} deep`;
