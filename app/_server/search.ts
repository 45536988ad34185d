type SearchValues = Record<string, string | string[] | undefined>;

export interface PageProps<Params = object> {
  readonly params: Promise<Params>;
  readonly searchParams: Promise<SearchValues>;
}

export async function searchOf({ searchParams }: PageProps): Promise<URLSearchParams> {
  const entries = Object.entries(await searchParams);
  return new URLSearchParams(entries.flatMap(([key, values = []]) => [values].flat().map((value) => [key, value])));
}
