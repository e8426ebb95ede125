import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { onCleanUp } from './yard.mjs';

const refuse = (status) => (asked, reply) => {
  asked
    .resume()
    .once('end', () =>
      reply.writeHead(status, { 'content-type': 'application/xml' }).end('<Error><Code>InjectedFault</Code></Error>'),
    );
};

/**
 * Answers a ranged GET as `reshape` says, from the whole object. The request is signed with its Range, so it cannot be
 * sent on without one; the test gives the object's bytes instead.
 */
export const answerRange = (object, reshape) => (asked, reply) => {
  const [first, last] = asked.headers.range.match(/\d+/g).map(Number);
  const honest = {
    status: 206,
    range: `bytes ${first}-${last}/${object.length}`,
    body: object.subarray(first, last + 1),
  };
  const { status, range, body, etag, chunked } = { ...honest, ...reshape(first, last) };
  if (range) reply.setHeader('content-range', range);
  if (etag) reply.setHeader('etag', etag);
  if (!chunked) reply.setHeader('content-length', body.length);
  reply.writeHead(status).end(body);
};

/** Takes a write in without sending it on. The function that it gives lets the write reach the server after all. */
export async function holdBack(asked, upstream) {
  const body = Buffer.concat(await asked.toArray());
  return async () => {
    const sent = request(upstream + asked.url, { method: asked.method, headers: asked.headers });
    const [answer] = await once(sent.end(body), 'response');
    await answer.toArray();
  };
}

/** What can go wrong between a client and S3. `forward` sends the request on, and gives the real answer. */
const FAULTS = {
  500: refuse(500),
  503: refuse(503),
  409: refuse(409),
  stall: () => {},
  'broken connection': (_, reply) => reply.destroy(),
  async 'cut body'(_, reply, forward) {
    const answer = await forward();
    const body = Buffer.concat(await answer.toArray());
    reply.writeHead(answer.statusCode, answer.headers).write(body.subarray(0, body.length >> 1), () => reply.destroy());
  },
  async 'lost reply'(_, reply, forward) {
    await (await forward()).toArray();
    reply.destroy();
  },
  async 'answer 200'(_, reply, forward) {
    await (await forward()).toArray();
    reply.writeHead(200, { etag: '"any"' }).end();
  },
};

/** Stands in front of the tests' own S3 server. `proxy.choose` may give a fault for a request, by name or as a function, or wait before it passes. */
export async function startProxy(upstream) {
  const agent = new Agent({ keepAlive: true });
  let requests = 0;
  const proxy = { choose: () => undefined, requests: () => requests };
  const server = createServer(async (asked, reply) => {
    requests++;
    const forward = async () => {
      const sent = request(upstream + asked.url, { method: asked.method, headers: asked.headers, agent });
      asked.once('error', () => sent.destroy()).pipe(sent.on('error', () => {}));
      return (await once(sent, 'response'))[0];
    };
    try {
      const chosen = await proxy.choose(asked);
      const fault = typeof chosen === 'function' ? chosen : FAULTS[chosen];
      if (fault) return await fault(asked, reply, forward);
      const answer = await forward();
      answer.once('error', () => reply.destroy()).pipe(reply.writeHead(answer.statusCode, answer.headers));
    } catch {
      reply.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close().closeAllConnections();
    agent.destroy();
  };
  onCleanUp(close);
  return Object.assign(proxy, { close, endpoint: `http://127.0.0.1:${server.address().port}` });
}
