/** As `Promise.all`, but it fails only once all have ended, so that none still writes while the caller cleans up. */
export async function awaitAll<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
