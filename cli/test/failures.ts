export async function failuresCommand(..._: unknown[]): Promise<void> {}
