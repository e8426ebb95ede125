/** Notes each call that is made to a store from now on, with the bytes that it writes or gives. */
export function watchStore(store) {
  const calls = [];
  for (const method of ['stat', 'list', 'folders', 'namesAfter', 'get', 'put', 'create']) {
    const plain = store[method];
    store[method] = async (location, ...rest) => {
      const result = await plain(location, ...rest);
      const bytes = [result, ...rest].find(Buffer.isBuffer)?.length ?? 0;
      calls.push({ method, location, bytes, names: Array.isArray(result) ? result.length : 0 });
      return result;
    };
  }
  const { read } = store;
  store.read = (file, range, signal) => {
    calls.push({
      method: 'read',
      location: file.location,
      bytes: range ? range.end - range.start : file.size,
      names: 0,
    });
    return read(file, range, signal);
  };
  /** The calls since the last time. */
  return () => calls.splice(0);
}

export const total = (calls, field) => calls.reduce((sum, call) => sum + call[field], 0);
export const isWrite = ({ method }) => method === 'put' || method === 'create';
